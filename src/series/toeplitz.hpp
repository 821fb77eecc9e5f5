#pragma once

#include "series/fourier.hpp"

namespace shardgp::series {

/// The inverse P of a symmetric Toeplitz matrix T, in O(n²) time and O(n) memory.
///
/// Durbin's recursion gives the filter a that turns a sample and the n − 1 before it into an
/// innovation of variance 1. With b = (0, aₙ₋₁, …, a₁), and A and B the lower triangular Toeplitz
/// matrices that have a and b as their first columns, P = A Aᵀ − B Bᵀ (Gohberg and Semencul).
/// Products with A and B are convolutions.
class Toeplitz {
 public:
  explicit Toeplitz(const Vector& first_column);

  /// Returns log|T|. It is NaN if T is not positive definite, and all other results are then
  /// meaningless.
  [[nodiscard]] double log_determinant() const { return log_determinant_; }
  /// Returns P y.
  [[nodiscard]] Vector solve(const Vector& y) const;
  /// Returns yᵀ P y, in half the time that `solve` takes.
  [[nodiscard]] double quadratic(const Vector& y) const;

  [[nodiscard]] Vector inverse_diagonal() const;
  /// Returns the columns of P with these indices, which must be in ascending order.
  [[nodiscard]] Matrix inverse_columns(const std::vector<Index>& numbers) const;
  /// Returns the sum along each diagonal of P, from the main one outwards.
  [[nodiscard]] Vector inverse_diagonal_sums() const;

  /// Returns a transform size at which no convolution of two vectors of length n wraps around.
  [[nodiscard]] Index padded_size() const { return fourier_size(2 * a_.size()); }

 private:
  Vector a_;
  Vector b_;
  Spectrum a_spectrum_;
  Spectrum b_spectrum_;
  double log_determinant_ = 0;
};

}  // namespace shardgp::series
