#include <gtest/gtest.h>

#include "linalg/blas.hpp"
#include "linalg/simd.hpp"

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  shardgp::blas::use_one_thread();
  shardgp::simd::limit_target_from_environment();
  return RUN_ALL_TESTS();
}
