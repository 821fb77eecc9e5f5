#include "series/fourier.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace shardgp::series {
namespace {

using Engine = Eigen::FFT<double>;

// Returns this thread's FFT engine, which caches a plan for each size.
Engine& engine() {
  thread_local Engine kept({}, Engine::HalfSpectrum);
  return kept;
}

}  // namespace

Index fourier_size(Index count) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(std::max<Index>(count, 4))));
}

Spectrum transform(const Vector& x, Index size) {
  Vector padded = Vector::Zero(size);
  padded.head(x.size()) = x;
  Spectrum spectrum(size / 2 + 1);
  engine().fwd(spectrum.data(), padded.data(), size);
  return spectrum;
}

Vector transform_back(const Spectrum& spectrum, Index count) {
  Vector x(2 * (spectrum.size() - 1));
  engine().inv(x.data(), spectrum.data(), x.size());
  return x.head(count);
}

Eigen::ArrayXd even_transform(const Vector& lags, Index size) {
  return 2 * transform(lags, size).real() - lags[0];
}

Eigen::ArrayXd hann(Index length) {
  const auto n = static_cast<double>(length);
  return (std::numbers::pi / n * Eigen::ArrayXd::LinSpaced(length, 0.5, n - 0.5)).sin().square();
}

Vector hann_correlation(Index length) {
  const Eigen::ArrayXd power = transform(hann(length), fourier_size(2 * length)).abs2();
  const Vector sums = transform_back(power.cast<Spectrum::Scalar>(), length);
  return sums / sums[0];
}

}  // namespace shardgp::series
