#pragma once

#include <numbers>

#include "kernels/kernel.hpp"

namespace shardgp {

constexpr double two_pi = 2 * std::numbers::pi;

/// The random features of a stationary kernel: amplitude · cos 2π(fᵀx + phase).
struct Waves {
  Matrix frequency;  ///< `feature_count` × d
  Vector amplitude;
  Vector phase;

  /// All of frequency 0 and equal amplitude.
  Waves(double variance, Index dims, RandomSequence& sequence);

  /// Gives each wave a random direction. Its angular frequency, in units of `inverse_lengths`, is
  /// `radius`(u): the one that the kernel's spectrum exceeds with probability u.
  ///
  /// Among data, what is left of a prior draw is its highest frequencies, which a plain sample
  /// of the spectrum would seldom have. So half of the waves come from far in the tail, with
  /// amplitudes that make up for it.
  void spread(const Vector& inverse_lengths, const std::function<double(double)>& radius,
              RandomSequence& sequence);

  Matrix operator()(const ConstView& x, std::span<const Index> numbers) const;
};

/// The `radius` of exp(−r²/2).
double gaussian_radius(double tail, Index dims);
/// What a gamma variable of scale 1 falls below with this probability.
double gamma_quantile(double shape, double probability);

}  // namespace shardgp
