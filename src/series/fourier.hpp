#pragma once

#include "core/matrix.hpp"

/// Discrete Fourier transforms of real sequences. Sizes are even, and best powers of two.
namespace shardgp::series {

/// The frequencies 0 to size/2.
using Spectrum = Eigen::ArrayXcd;

/// The least fast size that holds `count` samples.
Index fourier_size(Index count);

/// Of `x`, followed by zeros up to `size`.
Spectrum transform(const Vector& x, Index size);
/// The first `count` samples of the sequence that has this transform.
Vector transform_back(const Spectrum& spectrum, Index count);

/// The transform of the even sequence whose lags from 0 on are `lags`, which is real.
Eigen::ArrayXd even_transform(const Vector& lags, Index size);

/// Hann's window, positive throughout. Copies half its length apart add up to 1.
Eigen::ArrayXd hann(Index length);
/// Its autocorrelation. A periodogram under the window is expected to be the transform of the
/// covariance times this.
Vector hann_correlation(Index length);

}  // namespace shardgp::series
