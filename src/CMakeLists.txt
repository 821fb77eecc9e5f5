function(shardgp_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
    # GCC 12 warns wrongly inside std::string (its bug 105329) and std::vector.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-stringop-overflow -Wno-free-nonheap-object>
    $<$<BOOL:${SHARDGP_WERROR}>:-Werror>)
endfunction()

function(shardgp_configure target)
  shardgp_warnings(${target})
  target_precompile_headers(${target} PRIVATE <Eigen/Core> <fmt/format.h> <nlohmann/json.hpp>
                            <filesystem> <map> <variant>)
endfunction()

# Lets TARGET find the CUDA module, in the build folder and at `installed`, which is relative to it.
function(shardgp_finds_module target installed)
  set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH ${PROJECT_BINARY_DIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${installed})
endfunction()

# Everything but MPI and the command line.
add_library(shardgp_library STATIC)
shardgp_sources(shardgp_library core linalg kernels likelihoods spatial model optim)
shardgp_sources(shardgp_library objectives predict engine metrics gpu)
shardgp_sources(shardgp_library files archives sources csv binary writers tables sound)
shardgp_sources(shardgp_library options data job trainers methods search train)
shardgp_sources(shardgp_library plot analysis report validation sweep tools)
shardgp_sources(shardgp_library series update decisions api)
target_include_directories(shardgp_library PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_include_directories(shardgp_library SYSTEM PRIVATE
  ${HIGHWAY_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR}
  ${SNDFILE_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR} ${NETCDF_INCLUDE_DIR} ${ZLIB_INCLUDE_DIR}
  ${NLOPT_INCLUDE_DIR})
target_link_libraries(shardgp_library
  PUBLIC Eigen3::Eigen
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json Boost::headers HDF5::HDF5 LAPACK::LAPACK
          OpenMP::OpenMP_CXX Threads::Threads ${HIGHWAY_LIBRARY} ${XXHASH_LIBRARY} ${SNDFILE_LIBRARY}
          ${UTF8PROC_LIBRARY} ${NETCDF_LIBRARY} ${ZLIB_LIBRARY} ${NLOPT_LIBRARY} ${CMAKE_DL_LIBS})
# Scalable vectors have no size, so they cannot be array elements; Arm uses NEON.
target_compile_definitions(shardgp_library PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
set_source_files_properties(core/version.cpp PROPERTIES
  COMPILE_DEFINITIONS SHARDGP_VERSION="${PROJECT_VERSION}")

# What the program, the tests and the benchmarks need in order to see inside the library.
add_library(shardgp_internals INTERFACE)
target_include_directories(shardgp_internals INTERFACE .)
target_link_libraries(shardgp_internals INTERFACE shardgp_library fmt::fmt Boost::headers
                      nlohmann_json::nlohmann_json)

# The library as users link it. It shows only the public API, so they need only Eigen to build.
add_library(shardgp_shared SHARED $<TARGET_OBJECTS:shardgp_library>)
add_library(shardgp::shardgp ALIAS shardgp_shared)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(shardgp_shared PROPERTIES
  OUTPUT_NAME shardgp EXPORT_NAME shardgp LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(shardgp_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(shardgp_shared INTERFACE cxx_std_20)
target_link_libraries(shardgp_shared PUBLIC Eigen3::Eigen PRIVATE shardgp_library)
target_link_options(shardgp_shared PRIVATE LINKER:--version-script=${exports})
shardgp_finds_module(shardgp_shared shardgp)

# C programs need neither Eigen nor C++20. shardgp-config.cmake makes this target for an installed copy.
add_library(shardgp_c INTERFACE)
add_library(shardgp::c ALIAS shardgp_c)
target_include_directories(shardgp_c INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(shardgp_c INTERFACE $<LINK_ONLY:shardgp_shared>)

# Highway includes these again for each instruction set.
set_source_files_properties(linalg/elimination.cpp linalg/packed.cpp linalg/simd.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
shardgp_configure(shardgp_library)
if(NOT SHARDGP_PROGRAM)
  return()
endif()

add_executable(shardgp)
shardgp_sources(shardgp mpi cli)
# SimGrid loads the program as a library, which cannot run code before other libraries start.
set_source_files_properties(cli/before_main.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON HEADER_FILE_ONLY ${SHARDGP_SMPI})
set_target_properties(shardgp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(shardgp PRIVATE
  shardgp_internals Boost::program_options nlohmann_json::nlohmann_json
  $<$<NOT:$<BOOL:${SHARDGP_SMPI}>>:MPI::MPI_CXX>)
shardgp_configure(shardgp)
shardgp_finds_module(shardgp ../${CMAKE_INSTALL_LIBDIR}/shardgp)
