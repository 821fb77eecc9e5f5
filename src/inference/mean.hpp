#pragma once

#include "core/parameters.hpp"
#include "inference/specification.hpp"
#include "kernels/kernel.hpp"

namespace shardgp {

/// The prior mean of each of Q latent functions: zero, a constant, or a constant plus wᵀx.
class Mean {
 public:
  Mean() = default;
  Mean(const Specification& spec, Index latents, Parameters& parameters);

  /// f (t × Q) += the mean at x (d × t)
  void add(const Vector& values, const ConstView& x, View f) const;
  void backward(const Vector& values, const ConstView& x, const ConstView& g,
                KernelGradient out) const;

  /// Each latent function's value at the origin of the data's own units.
  [[nodiscard]] Vector intercepts(const Specification& spec, const Vector& values) const;

 private:
  Slice constant_;  // Q
  Slice slope_;     // d × Q
};

}  // namespace shardgp
