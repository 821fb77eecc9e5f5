# Adds the CUDA module if SHARDGP_CUDA is ON, or if it is AUTO and a suitable toolkit is found.
if(NOT SHARDGP_CUDA OR SHARDGP_SMPI OR (SHARDGP_CUDA STREQUAL AUTO AND SHARDGP_SANITIZE))
  return()
endif()
find_package(CUDAToolkit 12.2 QUIET)
if(CUDAToolkit_FOUND)
  include(CheckLanguage)
  check_language(CUDA) # fails if nvcc does not support this C++ compiler
endif()
if(CMAKE_CUDA_COMPILER AND TARGET CUDA::cublas AND TARGET CUDA::cusolver)
  add_subdirectory(src/cuda)
elseif(SHARDGP_CUDA STREQUAL AUTO)
  message(STATUS "No working CUDA toolkit was found, so --device cuda will not be available")
else()
  message(FATAL_ERROR "SHARDGP_CUDA needs CUDA 12.2 or later, with cuBLAS, cuSOLVER and an nvcc on "
                      "the PATH that supports this C++ compiler.")
endif()
