#pragma once

#include "series/process.hpp"
#include "series/recording.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

/// Removes white noise from one channel.
///
/// Each pair of blocks is a frame. The components' variances are refitted to it, by Whittle's
/// likelihood of its tapered periodogram, which costs a fraction of the exact one. The frames'
/// exact posteriors are then mixed, with Hann's window as their weights.
class Denoiser {
 public:
  /// `noise` is a variance in the data's units. Without `refit`, the model is used as it is.
  Denoiser(const SavedSeries& model, Index channel, Index length, double noise, bool refit);

  /// Returns the range of samples that `signal` needs in order to denoise `range`.
  [[nodiscard]] RowRange support(RowRange range) const;
  /// Returns the posterior of the noise-free signal in `range`. `samples` holds the samples of
  /// `support(range)`.
  Estimates signal(RowRange range, const Vector& samples);

 private:
  [[nodiscard]] Vector covariance(const Vector& variances) const;
  [[nodiscard]] Vector refit(const Vector& frame) const;
  Estimates posterior(const Vector& frame);

  Scaling level_;
  Index length_;
  Index block_;
  Index frame_;  // samples per frame: a pair of blocks, or the whole series if that is shorter
  double noise_;
  bool refits_;
  Vector variances_;
  Eigen::ArrayXd taper_;
  Matrix lags_;     // frame × Q: each component's covariance, at variance 1
  Matrix spectra_;  // bins × Q: each component's expected periodogram, at variance 1
  std::optional<Process> global_;
};

}  // namespace shardgp::series
