#include "series/process.hpp"

#include <cmath>
#include <numbers>

#include "linalg/blas.hpp"

namespace shardgp::series {
namespace {

using blas::Op;
using blas::Side;

// A stretch with its missing samples filled in.
struct Completion {
  Completion(const Toeplitz& inverse, const Vector& given) : y(zero_filled(given)) {
    for (Index i = 0; i < given.size(); ++i) {
      if (std::isnan(given[i])) missing.push_back(i);
    }
    if (missing.empty()) return;
    w = inverse.inverse_columns(missing);
    l = w(missing, Eigen::indexing::all);
    if (!blas::cholesky(view(l))) l.setConstant(NAN);
    Matrix fill = inverse.solve(y)(missing);
    blas::trsm(Side::left, l, Op::plain, fill);
    blas::trsm(Side::left, l, Op::transposed, fill);
    y(missing) = -fill;
    blas::trsm(Side::right, l, Op::transposed, w);
  }

  Vector y;
  std::vector<Index> missing;
  Matrix l;
  Matrix w;
};

// Missing samples at the ends of a stretch merely shorten it.
Vector trimmed(const Vector& y) {
  Index first = 0;
  Index end = y.size();
  while (first < end && std::isnan(y[first])) ++first;
  while (first < end && std::isnan(y[end - 1])) --end;
  return y.segment(first, end - first);
}

}  // namespace

Process::Length::Length(const Vector& covariance)
    : inverse(covariance), power(Eigen::ArrayXd::Zero(inverse.padded_size() / 2 + 1)) {}

Process::Length& Process::of_length(Index n) {
  return lengths_.try_emplace(n, covariance_.head(n)).first->second;
}

double Process::log_density(const Vector& y, double weight) {
  const Vector given = trimmed(y);
  if (given.size() == 0) return 0;
  Length& length = of_length(given.size());
  const Toeplitz& inverse = length.inverse;
  const Completion whole(inverse, given);

  double deviance = inverse.log_determinant() + 2 * whole.l.diagonal().array().log().sum() +
                    static_cast<double>(count_present(given)) * std::log(2 * std::numbers::pi);
  if (weight == 0) return -(deviance + inverse.quadratic(whole.y)) / 2;

  const Vector alpha = inverse.solve(whole.y);
  deviance += alpha.dot(whole.y);
  length.weight += weight;
  length.power += weight * transform(alpha, inverse.padded_size()).abs2();
  for (Index c = 0; c < whole.w.cols(); ++c)
    length.power += weight * transform(whole.w.col(c), inverse.padded_size()).abs2();
  return -deviance / 2;
}

Vector Process::gradient() const {
  Vector result = Vector::Zero(covariance_.size());
  for (const auto& [n, length] : lengths_) {
    result.head(n) += transform_back(length.power.cast<Spectrum::Scalar>(), n) -
                      length.weight * length.inverse.inverse_diagonal_sums();
  }
  result[0] /= 2;  // Lag 0 lies on one diagonal, and all other lags on two.
  return result;
}

Estimates Process::posterior(const Vector& y, double noise) {
  if (count_present(y) == 0)
    return {Vector::Zero(y.size()), Vector::Constant(y.size(), covariance_[0] - noise)};
  const Toeplitz& inverse = of_length(y.size()).inverse;
  Completion whole(inverse, y);
  Estimates signal{whole.y - noise * inverse.solve(whole.y), inverse.inverse_diagonal()};
  if (!whole.missing.empty()) signal.variance -= whole.w.rowwise().squaredNorm();
  signal.variance = noise - noise * noise * signal.variance.array();
  if (!whole.missing.empty()) {
    blas::invert_triangle(view(whole.l));
    signal.variance(whole.missing) = whole.l.colwise().squaredNorm().transpose().array() - noise;
  }
  signal.variance = signal.variance.cwiseMax(0);
  return signal;
}

}  // namespace shardgp::series
