#pragma once

#include "series/process.hpp"
#include "series/saved_series.hpp"

namespace shardgp::test {

/// A process of two narrow bands in white noise, with its dense formulas.
struct Tones {
  std::array<double, 2> variance = {1, 0.4};
  std::array<double, 2> lengthscale = {40, 15};
  std::array<double, 2> frequency = {0.05, 0.21};
  double noise = 0.02;

  /// The covariance of n samples, noise included.
  [[nodiscard]] Matrix matrix(Index n) const;
  [[nodiscard]] Vector draw(Index n, std::uint64_t seed) const;
  /// The posterior without the noise, given the samples of `y` that are not NaN.
  [[nodiscard]] series::Estimates signal(const Vector& y) const;
  [[nodiscard]] series::SavedSeries model(Index block) const;
};

std::vector<Index> present_in(const Vector& y);

/// Samples × channels. Returns the warnings.
std::string write_sound(const std::string& path, const Matrix& samples, double rate, int depth);
Matrix read_sound(const std::string& path);

}  // namespace shardgp::test
