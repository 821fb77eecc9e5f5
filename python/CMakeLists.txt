execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp)
target_link_libraries(_core PRIVATE shardgp_library)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(_core PRIVATE SHARDGP_VERSION="${PROJECT_VERSION}")
shardgp_warnings(_core)
shardgp_finds_module(_core ../../../../${CMAKE_INSTALL_LIBDIR}/shardgp)

if(SKBUILD)
  install(TARGETS _core DESTINATION shardgp)
  return()
endif()

# With PYTHONPATH=build/python, the package runs from the build folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/shardgp)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS shardgp/*.py)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
