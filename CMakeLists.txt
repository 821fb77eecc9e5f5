cmake_minimum_required(VERSION 3.21)
# FindHDF5 needs C.
project(ShardGP VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Data-parallel sparse variational Gaussian processes")

option(SHARDGP_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SHARDGP_BENCHMARKS "Build the benchmark programs" OFF)
option(SHARDGP_WERROR "Treat compiler warnings in src/ as errors" OFF)
option(SHARDGP_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(SHARDGP_SMPI "Build for SimGrid's simulated MPI; the compiler must be smpicxx" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# One set of objects serves the program, the shared library and the Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

if(SHARDGP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(src)

if(SHARDGP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHARDGP_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
