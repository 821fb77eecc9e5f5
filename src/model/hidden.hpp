#pragma once

#include "likelihoods/likelihood.hpp"

namespace shardgp {

/// A draw of an inner layer's outputs at a tile, which are the next layer's inputs:
/// h = f + √v ε, for each latent function.
struct HiddenSample {
  Buffer noise;     ///< Q × t: ε, which the caller fills
  Buffer output;    ///< Q × t: h
  Buffer gradient;  ///< Q × t: of something by h
  Buffer sd;        ///< Q × t: √v

  /// Sets `output`, and clears `gradient`.
  void draw(const Marginals& q) {
    constexpr double least = 1e-14;  // keeps the slope finite where rounding leaves no variance
    const Index latents = (*noise).rows();
    const Index t = (*noise).cols();
    sd.shape(latents, t) = (*q.variance).transpose().cwiseMax(least).cwiseSqrt();
    output.shape(latents, t) = (*q.mean).transpose() + (*sd).cwiseProduct(*noise);
    gradient.zeros(latents, t);
  }

  /// Adds what `gradient` implies to the derivatives by the marginals.
  void pull_back(Marginals& slopes) const {
    *slopes.mean += (*gradient).transpose();
    *slopes.variance += (*gradient).cwiseProduct(*noise).cwiseQuotient(2 * *sd).transpose();
  }
};

}  // namespace shardgp
