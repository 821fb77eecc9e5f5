#pragma once

#include <map>

#include "series/toeplitz.hpp"

namespace shardgp::series {

/// The mean and the variance of each sample in a stretch.
struct Estimates {
  Vector mean;
  Vector variance;
};

/// A stationary Gaussian process of mean 0, on stretches of consecutive samples, in which NaN
/// stands for a sample that is missing.
///
/// A complete stretch has a Toeplitz covariance T, with the inverse P. With M the missing samples,
/// L Lᵀ = P_MM and W = P_:M L⁻ᵀ, and y filled in with its conditional mean,
///
///     y_M = −P_MM⁻¹ P_MO y_O,  with covariance P_MM⁻¹        α = P y
///     log p(y_O) = −½ (yᵀα + log|T| + log|P_MM| + |O| log 2π)
///     ∂ log p / ∂T = ½ (ααᵀ + W Wᵀ − P)
///
/// so that only the missing samples cost more than a few transforms.
class Process {
 public:
  /// Takes the covariance at the lags from 0 on, noise included. No stretch may be longer than this
  /// vector.
  explicit Process(Vector covariance) : covariance_(std::move(covariance)) {}

  /// Returns the log density of the observed samples, or NaN if rounding has left T indefinite.
  /// `weight` times its gradient is added to `gradient()`.
  double log_density(const Vector& y, double weight = 0);
  /// Returns the accumulated gradient with respect to the covariance at each lag.
  [[nodiscard]] Vector gradient() const;

  /// Returns the posterior of the signal, which is the process without its white noise. `noise` is
  /// the variance of that noise.
  Estimates posterior(const Vector& y, double noise);

 private:
  // What the stretches of one length share.
  struct Length {
    explicit Length(const Vector& covariance);

    Toeplitz inverse;
    double weight = 0;
    Eigen::ArrayXd power;  // the transform of the sums along the diagonals of Σ w (ααᵀ + W Wᵀ)
  };
  Length& of_length(Index n);

  Vector covariance_;
  std::map<Index, Length> lengths_;
};

/// Returns how many samples of `y` are not missing.
inline Index count_present(const Vector& y) { return (!y.array().isNaN()).count(); }

/// Returns `y` with 0 for the missing samples.
inline Vector zero_filled(const Vector& y) { return y.array().isNaN().select(0, y); }

}  // namespace shardgp::series
