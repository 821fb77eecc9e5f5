#include "series/toeplitz.hpp"

#include <cmath>

#include "linalg/simd.hpp"

namespace shardgp::series {

Toeplitz::Toeplitz(const Vector& first_column)
    : a_(Vector::Zero(first_column.size())), b_(first_column.size()) {
  const Index n = first_column.size();
  Vector reversed = a_;  // the filter so far, backwards, at the end of this vector
  a_[0] = reversed[n - 1] = 1;
  double innovation = first_column[0];
  log_determinant_ = std::log(innovation);
  for (Index order = 1; order < n; ++order) {
    const double reflection =
        -simd::dot({&reversed[n - order], order, 1}, {&first_column[1], order, 1}) / innovation;
    double* forward = a_.data();
    double* backward = &reversed[n - 1 - order];
    for (Index j = 0; j <= order; ++j) {
      const double old = forward[j];
      forward[j] += reflection * backward[j];
      backward[j] += reflection * old;
    }
    innovation *= (1 - reflection) * (1 + reflection);
    log_determinant_ += innovation > 0 ? std::log(innovation) : NAN;
  }
  a_ /= std::sqrt(innovation);
  b_ << 0, a_.tail(n - 1).reverse();
  a_spectrum_ = transform(a_, padded_size());
  b_spectrum_ = transform(b_, padded_size());
}

Vector Toeplitz::solve(const Vector& y) const {
  const Spectrum given = transform(y, padded_size());
  const auto there_and_back = [&](const Spectrum& filter) -> Spectrum {
    return filter * transform(transform_back(filter.conjugate() * given, y.size()), padded_size());
  };
  return transform_back(there_and_back(a_spectrum_) - there_and_back(b_spectrum_), y.size());
}

double Toeplitz::quadratic(const Vector& y) const {
  const Spectrum given = transform(y, padded_size());
  return transform_back(a_spectrum_.conjugate() * given, y.size()).squaredNorm() -
         transform_back(b_spectrum_.conjugate() * given, y.size()).squaredNorm();
}

// This function and the next use the recurrence P(i, j) = P(i − 1, j − 1) + aᵢ aⱼ − bᵢ bⱼ.
Vector Toeplitz::inverse_diagonal() const {
  Vector diagonal = a_.cwiseAbs2() - b_.cwiseAbs2();
  for (Index i = 1; i < diagonal.size(); ++i) diagonal[i] += diagonal[i - 1];
  return diagonal;
}

Matrix Toeplitz::inverse_columns(const std::vector<Index>& numbers) const {
  const Index n = a_.size();
  Matrix result(n, numbers.size());
  Vector diagonals = Vector::Zero(2 * n);  // the latest element of each diagonal
  for (Index j = 0, found = 0; found < result.cols(); ++j) {
    auto column = diagonals.segment(n - j, n);
    column += a_[j] * a_ - b_[j] * b_;
    if (j == numbers[found]) result.col(found++) = column;
  }
  return result;
}

// The kth sum is Σⱼ (n − k − 2j) aⱼ aⱼ₊ₖ: a correlation of a with (n − 2j) aⱼ, made symmetric.
Vector Toeplitz::inverse_diagonal_sums() const {
  const auto n = static_cast<double>(a_.size());
  const Vector ramped = Vector::LinSpaced(a_.size(), n, 2 - n).cwiseProduct(a_);
  const Eigen::ArrayXd sums = (transform(ramped, padded_size()) * a_spectrum_.conjugate()).real();
  return transform_back(sums.cast<Spectrum::Scalar>(), a_.size());
}

}  // namespace shardgp::series
