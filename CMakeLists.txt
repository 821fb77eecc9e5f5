cmake_minimum_required(VERSION 3.21)
# FindHDF5 needs C.
project(ShardGP VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Data-parallel sparse variational Gaussian processes")

option(SHARDGP_PROGRAM "Build the shardgp command, which needs MPI" ${PROJECT_IS_TOP_LEVEL})
option(SHARDGP_PYTHON "Build the Python module, which needs nanobind" OFF)
option(SHARDGP_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SHARDGP_BENCHMARKS "Build the benchmark programs" OFF)
option(SHARDGP_WERROR "Treat compiler warnings in src/ as errors" OFF)
option(SHARDGP_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(SHARDGP_UNITY "Compile several folders as one unit: faster afresh, slower after an edit" ON)
option(SHARDGP_SMPI "Build for SimGrid's simulated MPI; the compiler must be smpicxx" OFF)
set(SHARDGP_CUDA AUTO CACHE STRING "Build the module for --device cuda: ON, OFF or AUTO")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  else()
    # The build type is the parent's to choose, but unoptimised code here is of no use to it.
    string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
  endif()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
# One set of objects serves the program, the shared library and the Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
# What is installed finds libraries from environment modules without those being loaded.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A build with the tests keeps our assertions and Eigen's, whatever its type.
if(SHARDGP_TESTS)
  add_compile_options(-UNDEBUG)
endif()
if(SHARDGP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# shardgp_sources(TARGET FOLDER...). The folders of one call form one unit, so that the templates of
# Eigen, fmt and the JSON library are compiled once for them all.
function(shardgp_sources target)
  foreach(folder ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${ARGV1})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SHARDGP_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
add_subdirectory(src)
include(cmake/Cuda.cmake)
if(SHARDGP_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SHARDGP_SMPI)
  include(cmake/Install.cmake)
endif()

if(SHARDGP_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(SHARDGP_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
