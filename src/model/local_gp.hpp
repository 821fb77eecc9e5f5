#pragma once

#include "linalg/elimination.hpp"
#include "model/gp.hpp"

namespace shardgp {

/// An exact GP on a few rows, which are in the form of a `RowCoder`. Each thread needs its own.
///
/// Its matrix is the covariance of some observed rows, followed by that of the latent function at
/// some queries. One more row holds each observation less its prior mean, and 0 for each query.
/// Eliminating the observations leaves the queries' posterior covariance, and in that last row the
/// amounts by which their prior means exceed their posterior means.
class LocalGp {
 public:
  /// `gp` and `values` must outlive it. The likelihood must be Gaussian.
  LocalGp(const Gp& gp, const Vector& values, double jitter, Index width);

  /// Returns the place for `count` rows, one in each column. Fill it before calling `build`.
  View rows(Index count) { return rows_.shape(width_, count); }
  /// Computes the matrix. The first `observed` rows are observations, and the others are queries.
  void build(Index observed);
  /// Builds the matrix for some neighbours and one more row, and eliminates the neighbours.
  void condition(const ConstView& neighbours, const double* row, bool is_observed);
  /// Predicts each of the first `NearbyErrors::rows` neighbours from the others. It replaces the
  /// matrix.
  NearbyErrors nearby_errors(const ConstView& neighbours);

  Elimination& matrix() { return matrix_; }
  /// Returns the variance below which a row of the matrix is lost to rounding.
  [[nodiscard]] double least_variance() const { return least_variance_; }
  [[nodiscard]] double prior_mean(Index row) const { return means_(row); }
  [[nodiscard]] ConstView inputs() const { return *x_; }
  /// Returns the noise variance of one observation of a row, whatever its weight.
  [[nodiscard]] double noise(Index row) const {
    return learned_noise_ + (has_extras() ? rows_(d_ + 2, row) : 0);
  }
  [[nodiscard]] double weight(Index row) const { return has_extras() ? rows_(d_ + 3, row) : 1; }
  /// A weight divides a row's noise in the matrix, but does not change its real error. This turns
  /// the `variance` of a row's prediction into that of one observation.
  [[nodiscard]] double unweighted(Index row, double variance) const {
    return std::max(variance - noise(row) / weight(row), least_variance_) + noise(row);
  }

  /// Adds to `gradient` the gradient of 2 uᵀCv + gᵀm with respect to the parameters' values. C is
  /// the covariance of the rows, which must all be observations, and m is their prior mean.
  void backward(const Vector& u, const Vector& v, const Vector& g, Vector& gradient);

  /// After `condition`, gives the gradients of the posterior mean and variance of the last row with
  /// respect to its inputs.
  void input_gradients(View of_mean, View of_variance);

 private:
  static constexpr Index strip = 32;

  [[nodiscard]] bool has_extras() const { return width_ > d_ + 2; }
  KernelInputs evaluate_strip(Index first);

  const Gp& gp_;
  const Prior& prior_;
  const Vector& values_;
  double jitter_;
  double learned_noise_;
  Index width_;
  Index d_;
  Elimination matrix_;
  double least_variance_ = 0;
  Buffer rows_, x_, means_, diagonal_, inverse_;
  Buffer z_, k_, dk_, dz_;  // for one strip of columns, from the diagonal down
  KernelScratch scratch_;
  KernelScratch diagonal_scratch_;
};

}  // namespace shardgp
