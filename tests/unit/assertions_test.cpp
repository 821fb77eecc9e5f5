#include <gtest/gtest.h>

#include "linalg/blas.hpp"

namespace shardgp::test {
namespace {

// The product is compiled in the library, so this checks the library's flags and not the tests'.
TEST(AssertionsDeathTest, AreOnInTheLibrary) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Matrix a = Matrix::Ones(2, 3);
  Matrix product(4, 4);
  EXPECT_DEATH(blas::gemm(1, a, blas::Op::plain, a, blas::Op::plain, 0, view(product)),
               "Assertion");
}

}  // namespace
}  // namespace shardgp::test
