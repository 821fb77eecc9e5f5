#pragma once

#include "likelihoods/likelihood.hpp"

namespace shardgp {

/// The limits on the paths that a deep GP's predictions mix, if it was trained on the ELBO.
constexpr Index fewest_paths = 16;
constexpr Index most_paths = 64;

/// Returns ε (latents × paths) for some fixed paths through the inner layers. It is a Latin
/// hypercube in antithetic pairs, and each row has the variance 1. With fewer than `most_paths`,
/// chance would correlate the rows, so they are made orthogonal as far as possible.
Matrix path_noise(Index latents, Index paths);

/// A sample of an inner layer's outputs for one tile of rows, which are the next layer's inputs.
/// For each latent function it is h = f + √v ε, with ε standard normal.
struct HiddenSample {
  Buffer noise;     ///< Q × t: ε, which the caller fills
  Buffer output;    ///< Q × t: h
  Buffer gradient;  ///< Q × t: the gradient with respect to h
  Buffer sd;        ///< Q × t: √v

  /// Computes `output` from the marginals `q`, and sets `gradient` to zero.
  void draw(const Marginals& q) {
    // The floor keeps the derivative of √v finite where rounding makes the variance zero.
    constexpr double least = 1e-14;
    const Index latents = (*noise).rows();
    const Index t = (*noise).cols();
    sd.shape(latents, t) = (*q.variance).transpose().cwiseMax(least).cwiseSqrt();
    output.shape(latents, t) = (*q.mean).transpose() + (*sd).cwiseProduct(*noise);
    gradient.zeros(latents, t);
  }

  /// Applies the chain rule to `gradient`, and adds the result to `slopes`, the derivatives with
  /// respect to the marginal means and variances.
  void pull_back(Marginals& slopes) const {
    *slopes.mean += (*gradient).transpose();
    *slopes.variance += (*gradient).cwiseProduct(*noise).cwiseQuotient(2 * *sd).transpose();
  }
};

}  // namespace shardgp
