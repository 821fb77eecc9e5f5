#include <gtest/gtest.h>

#include <cstdlib>

#include "linalg/blas.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/simd.hpp"

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const shardgp::blas::OneThread one_thread;
  shardgp::simd::limit_target_from_environment();
  setenv("SHARDGP_CUDA_MODULE", SHARDGP_HOST_BACKEND, /*overwrite=*/0);
  return RUN_ALL_TESTS();
}
