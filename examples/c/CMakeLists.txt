# A standalone project: cmake -S examples/c -B build-c -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(ShardGPFromC LANGUAGES C)
find_package(shardgp 0.2 REQUIRED)

add_executable(predict predict.c)
target_link_libraries(predict PRIVATE shardgp::c)
