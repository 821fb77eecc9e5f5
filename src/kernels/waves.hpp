#pragma once

#include <numbers>

#include "kernels/kernel.hpp"

namespace shardgp {

constexpr double two_pi = 2 * std::numbers::pi;

/// Random Fourier features of a stationary kernel. Each is a wave, amplitude · cos 2π(fᵀx + phase).
struct Waves {
  Matrix frequency;  ///< `feature_count` × d
  Vector amplitude;
  Vector phase;

  /// Creates waves of frequency 0, with equal amplitudes and random phases.
  Waves(double variance, Index dims, RandomSequence& sequence);

  /// Draws each wave's frequency, with a random direction. The norm of the angular frequency, in
  /// units of `inverse_lengths`, is `radius`(u): the value that a draw from the kernel's spectral
  /// density exceeds with probability u.
  ///
  /// Near the data, conditioning removes all but the highest frequencies of a prior draw, and a
  /// plain sample of the spectral density would seldom include those. So half of the waves are
  /// drawn from far in the tail, and the amplitudes carry importance weights that correct for this.
  void spread(const Vector& inverse_lengths, const std::function<double(double)>& radius,
              RandomSequence& sequence);

  Matrix operator()(const ConstView& x, std::span<const Index> numbers) const;
};

/// Returns the `radius` for `Waves::spread` of the RBF kernel exp(−r²/2) in `dims` dimensions.
double gaussian_radius(double tail, Index dims);
/// Returns the quantile at `probability` of the gamma distribution with this shape and scale 1.
double gamma_quantile(double shape, double probability);

}  // namespace shardgp
