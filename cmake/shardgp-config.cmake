# Defines shardgp::shardgp for C++, shardgp::c for C and, if that language is enabled, shardgp::fortran.
include(CMakeFindDependencyMacro)
if(CMAKE_CXX_COMPILER_LOADED)
  find_dependency(Eigen3 NO_MODULE)
else()
  find_package(Eigen3 QUIET NO_MODULE)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/shardgp-targets.cmake)

get_target_property(shardgp_headers shardgp::shardgp INTERFACE_INCLUDE_DIRECTORIES)
if(NOT TARGET shardgp::c)
  get_target_property(shardgp_library_file shardgp::shardgp LOCATION)
  add_library(shardgp::c SHARED IMPORTED)
  set_target_properties(shardgp::c PROPERTIES
    IMPORTED_LOCATION "${shardgp_library_file}" INTERFACE_INCLUDE_DIRECTORIES "${shardgp_headers}")
endif()

# A compiled module suits only one compiler, so the user's own builds it.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET shardgp::fortran)
  add_library(shardgp_fortran STATIC EXCLUDE_FROM_ALL "${shardgp_headers}/shardgp/shardgp.f90")
  add_library(shardgp::fortran ALIAS shardgp_fortran)
  set_target_properties(shardgp_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/shardgp_fortran"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/shardgp_fortran"
    POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(shardgp_fortran PUBLIC shardgp::c)
endif()
