#pragma once

#include "core/parameters.hpp"
#include "kernels/kernel.hpp"

namespace shardgp::series {

/// The sizes of a series model.
struct Layout {
  static constexpr Index most_block = 1024;
  static constexpr Index most_components = 256;

  Index block = 256;  ///< samples per block
  Index components = 40;

  /// Returns the default block length: about 16 ms, but from 256 to `most_block` samples.
  static Index block_for(double rate);
  /// Returns the number of samples in two blocks, the longest stretch in any term of the
  /// likelihood.
  [[nodiscard]] Index pair() const { return 2 * block; }
  /// Returns the number of pairs that cover a series. Pair k starts at sample k · block.
  [[nodiscard]] Index pairs_in(Index samples) const {
    return std::max<Index>(1, (samples - 1) / block);
  }
};

/// The covariance of standardised samples τ apart: Σ_q v_q matern32(τ/ℓ_q) cos(2π f_q τ), and
/// white noise. Time is counted in samples.
class SpectralMixture {
 public:
  explicit SpectralMixture(const Layout& layout);

  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  [[nodiscard]] Slice variance() const { return variance_; }
  [[nodiscard]] Slice lengthscale() const { return lengthscale_; }
  [[nodiscard]] Slice frequency() const { return frequency_; }
  [[nodiscard]] Index noise() const { return noise_.offset; }

  /// Returns an initial θ in which each component covers one mel band of a spectrum. `power` is the
  /// variance in each of block + 1 bins, from frequency 0 to ½.
  [[nodiscard]] Vector start(const Eigen::ArrayXd& power, double noise_variance) const;

  /// Returns the covariance at the `count` lags from `first` on. Lags may be negative.
  Vector covariance(const Vector& values, Index first, Index count);
  /// Converts a gradient with respect to the result of the last call of `covariance` into one with
  /// respect to θ. That call must have started at lag 0.
  Vector pull_back(const Vector& theta, const Vector& by_covariance);

 private:
  [[nodiscard]] KernelInputs inputs() const { return {values_, lags_, origin_}; }

  Layout layout_;
  Parameters parameters_;
  Slice variance_;
  Slice lengthscale_;
  Slice frequency_;
  Slice noise_;
  KernelPtr kernel_;

  Vector values_;
  Vector lags_;
  Vector origin_ = Vector::Zero(1);
  Vector signal_;
  KernelScratch scratch_;
};

}  // namespace shardgp::series
