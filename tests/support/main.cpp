#include <gtest/gtest.h>

#include "linalg/blas.hpp"

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  shardgp::blas::use_one_thread();
  return RUN_ALL_TESTS();
}
