#pragma once

#include "core/matrix.hpp"

/// Discrete Fourier transforms of real sequences. Sizes must be even, and powers of two are
/// fastest.
namespace shardgp::series {

/// The Fourier coefficients at the frequencies 0 to size/2.
using Spectrum = Eigen::ArrayXcd;

/// Returns the smallest power of two that holds `count` samples. It is at least 4.
Index fourier_size(Index count);

/// Returns the transform of `x`, padded with zeros to `size`.
Spectrum transform(const Vector& x, Index size);
/// Returns the first `count` samples of the sequence that has this transform.
Vector transform_back(const Spectrum& spectrum, Index count);

/// Returns the transform of the even sequence whose values from lag 0 on are `lags`. That transform
/// is real.
Eigen::ArrayXd even_transform(const Vector& lags, Index size);

/// Returns a Hann window that is positive throughout. Copies half its length apart add up to 1.
Eigen::ArrayXd hann(Index length);
/// Returns the autocorrelation of the Hann window. The expectation of a windowed periodogram is the
/// transform of the product of this autocorrelation and the covariance.
Vector hann_correlation(Index length);

}  // namespace shardgp::series
