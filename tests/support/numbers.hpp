#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "core/triangle.hpp"

namespace shardgp::test {

/// Seeded, and the same on every platform.
Matrix normal_matrix(Index rows, Index cols, std::uint64_t seed);
Matrix uniform_matrix(Index rows, Index cols, std::uint64_t seed);

/// The largest difference is at most `tolerance` times the largest element of `expected`.
::testing::AssertionResult is_close(const Matrix& actual, const Matrix& expected, double tolerance);

/// Compares each element of `gradient` with a central difference of `f` at `x`.
::testing::AssertionResult is_gradient_of(const Vector& gradient,
                                          const std::function<double(const Vector&)>& f,
                                          const Vector& x);

inline Matrix unpacked(const Triangle& triangle) {
  Matrix all(triangle.order, triangle.order);
  triangle.unpack(0, view(all));
  return all;
}

// Plain dense algebra, which shares no code with the library.
Matrix times(const Matrix& a, const Matrix& b);
Matrix solve(const Matrix& symmetric, const Matrix& b);
Matrix cholesky(const Matrix& symmetric);
double log_normal_density(const Vector& residual, const Matrix& covariance);

/// The n × n formula of a Gaussian objective: sgpr, tight, dtc, fitc, pep, exact or upper.
struct DenseProblem {
  Matrix kxx, kzx, kzz;  ///< the last with its jitter
  Vector residual;
  Vector noise;
  double alpha = 0.5;

  [[nodiscard]] double objective(const std::string& method) const;
};

/// variance · exp(−r²/2) between the rows of `a` and of `b`.
Matrix rbf_matrix(const Matrix& a, const Matrix& b, double variance, const Vector& lengthscales);

}  // namespace shardgp::test
