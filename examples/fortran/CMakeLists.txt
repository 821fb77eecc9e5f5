# A standalone project: cmake -S examples/fortran -B build-fortran -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(ShardGPFromFortran LANGUAGES Fortran)
find_package(shardgp 0.2 REQUIRED)

add_executable(predict predict.f90)
target_link_libraries(predict PRIVATE shardgp::fortran)
