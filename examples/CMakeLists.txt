# A standalone project: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(ShardGPExamples LANGUAGES CXX)
if(NOT TARGET shardgp::shardgp)
  find_package(shardgp 0.1 REQUIRED)
endif()

add_executable(surrogate surrogate.cpp)
target_link_libraries(surrogate PRIVATE shardgp::shardgp)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE shardgp::shardgp MPI::MPI_CXX)
endif()
