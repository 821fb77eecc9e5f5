# The module that `--device cuda` loads. Nothing else links a CUDA library.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90) # Later GPUs compile the code for 9.0 when they load it.
endif()
enable_language(CUDA)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

add_library(shardgp_cuda MODULE cuda_backend.cu)
target_include_directories(shardgp_cuda PRIVATE ..)
target_link_libraries(shardgp_cuda PRIVATE CUDA::cublas CUDA::cusolver)
target_compile_options(shardgp_cuda PRIVATE -Xcompiler=-Wall,-Wextra,-Wshadow
  $<$<BOOL:${SHARDGP_WERROR}>:--Werror=all-warnings -Xcompiler=-Werror>)
set_target_properties(shardgp_cuda PROPERTIES
  CUDA_STANDARD 17 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
