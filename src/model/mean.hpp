#pragma once

#include "core/parameters.hpp"
#include "kernels/kernel.hpp"
#include "model/specification.hpp"

namespace shardgp {

/// The prior mean of each of Q latent functions: zero, a constant, or a constant plus wᵀx.
class Mean {
 public:
  Mean() = default;
  /// Of the last layer; `kind` is zero, constant or linear.
  Mean(const std::string& kind, const Features& inputs, const Target& target, Index latents,
       Parameters& parameters);
  /// Of an inner layer. It is linear, and starts by passing its standardised inputs on or, if it
  /// is narrower than they are, the principal components of `sample` (d × s, or empty).
  Mean(const std::string& name, const Features& inputs, Index width, const Matrix& sample,
       Parameters& parameters);

  /// f (t × Q) += the mean at x (d × t)
  void add(const Vector& values, const ConstView& x, View f) const;
  void backward(const Vector& values, const ConstView& x, const ConstView& g,
                KernelGradient out) const;

  /// Each latent function's value at `origin`, in the target's units.
  [[nodiscard]] Vector intercepts(const Vector& origin, const Target& target,
                                  const Vector& values) const;

 private:
  Slice constant_;  // Q
  Slice slope_;     // d × Q
};

}  // namespace shardgp
