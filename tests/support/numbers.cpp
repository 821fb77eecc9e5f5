#include "support/numbers.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace shardgp::test {

Matrix normal_matrix(Index rows, Index cols, std::uint64_t seed) {
  const KeyedRandom random(seed, Stream::generate, 1);
  return Matrix::NullaryExpr(rows, cols, [&](Index i, Index j) { return random.normals(i, j)[0]; });
}

Matrix uniform_matrix(Index rows, Index cols, std::uint64_t seed) {
  const KeyedRandom random(seed, Stream::generate, 2);
  return Matrix::NullaryExpr(rows, cols, [&](Index i, Index j) { return random.uniform(i, j); });
}

::testing::AssertionResult is_close(const Matrix& actual, const Matrix& expected,
                                    double tolerance) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols() || actual.size() == 0) {
    return ::testing::AssertionFailure() << "the shapes differ, or are empty";
  }
  const double error = (actual - expected).cwiseAbs().maxCoeff();
  const double size = expected.cwiseAbs().maxCoeff();
  if (actual.allFinite() && error <= tolerance * size) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "off by " << error << " at a size of " << size;
}

::testing::AssertionResult is_gradient_of(const Vector& gradient,
                                          const std::function<double(const Vector&)>& f,
                                          const Vector& x) {
  constexpr double step = 1e-5;
  const double floor = 1e-9 * (1 + std::abs(f(x)));  // the difference's own rounding
  for (Index i = 0; i < x.size(); ++i) {
    const Vector nudge = step * Vector::Unit(x.size(), i);
    const double numeric = (f(x + nudge) - f(x - nudge)) / (2 * step);
    if (!(std::abs(gradient[i] - numeric) <= 2e-6 * std::abs(numeric) + floor)) {
      return ::testing::AssertionFailure()
             << "element " << i << " is " << gradient[i] << ", not " << numeric;
    }
  }
  return ::testing::AssertionSuccess();
}

Matrix times(const Matrix& a, const Matrix& b) { return a * b; }
Matrix solve(const Matrix& symmetric, const Matrix& b) { return symmetric.llt().solve(b); }
Matrix cholesky(const Matrix& symmetric) { return symmetric.llt().matrixL(); }

double log_normal_density(const Vector& residual, const Matrix& covariance) {
  const auto n = static_cast<double>(residual.size());
  return -0.5 * (residual.dot(solve(covariance, residual).col(0)) +
                 n * std::log(2 * std::numbers::pi)) -
         cholesky(covariance).diagonal().array().log().sum();
}

double DenseProblem::objective(const std::string& method) const {
  const auto density = [&](Matrix covariance, const Vector& diagonal, const Vector& r) {
    covariance.diagonal() += diagonal;
    return log_normal_density(r, covariance);
  };
  if (method == "exact") return density(kxx, noise, residual);
  const Matrix q = times(kzx.transpose(), solve(kzz, kzx));
  const Vector d = (kxx - q).diagonal();
  const Eigen::ArrayXd u = d.array() / noise.array();
  const double dtc = density(q, noise, residual);
  if (method == "dtc") return dtc;
  if (method == "sgpr") return dtc - u.sum() / 2;
  if (method == "tight") return dtc - u.log1p().sum() / 2;
  if (method == "fitc") return density(q, noise + d, residual);
  if (method == "pep") {
    return density(q, noise + alpha * d, residual) -
           (1 - alpha) / (2 * alpha) * (alpha * u).log1p().sum();
  }
  const Vector wide = (1 + u.sum()) * noise;
  return density(q, noise, 0 * residual) + density(q, wide, residual) -
         density(q, wide, 0 * residual);
}

Matrix rbf_matrix(const Matrix& a, const Matrix& b, double variance, const Vector& lengthscales) {
  return Matrix::NullaryExpr(a.rows(), b.rows(), [&](Index i, Index j) {
    return variance *
           std::exp(-0.5 *
                    (a.row(i) - b.row(j)).transpose().cwiseQuotient(lengthscales).squaredNorm());
  });
}

}  // namespace shardgp::test
