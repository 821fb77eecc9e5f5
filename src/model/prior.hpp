#pragma once

#include "model/mean.hpp"
#include "model/state.hpp"

namespace shardgp {

/// Q latent functions with one kernel and one set of inducing inputs.
struct Prior {
  KernelPtr kernel;
  Mean mean;
  Slice inducing;
  Index m = 0;
  Index d = 0;
  Index latents = 1;
  Index first_latent = 0;          ///< index of this layer's first latent function, over all layers
  bool shares_covariance = false;  ///< whether all latent functions have the S of the first

  /// Returns the number of different covariances S.
  [[nodiscard]] Index covariances() const { return shares_covariance ? 1 : latents; }

  /// Returns the m × d view of Z in a vector of parameter values, or of its gradient in a vector of
  /// gradients.
  [[nodiscard]] ConstView z(const Vector& values) const {
    return {values.data() + inducing.offset, m, d};
  }
  [[nodiscard]] View z(Vector& values) const { return {values.data() + inducing.offset, m, d}; }
  [[nodiscard]] std::span<const WhitenedGaussian> q(const ModelState& at) const {
    return std::span(at.q).subspan(first_latent, latents);
  }
};

}  // namespace shardgp
