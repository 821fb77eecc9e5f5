#pragma once

#include "core/parameters.hpp"
#include "kernels/kernel.hpp"
#include "model/specification.hpp"

namespace shardgp {

/// The prior mean of each of Q latent functions: zero, a constant, or a constant plus wᵀx.
class Mean {
 public:
  Mean() = default;
  /// Builds the mean function of the last layer. `kind` is zero, constant or linear.
  Mean(const std::string& kind, const Features& inputs, const Target& target, Index latents,
       Parameters& parameters);
  /// Builds the linear mean function of an inner layer. Initially it returns the standardised
  /// inputs or, if the layer has fewer outputs than inputs, their projections onto the principal
  /// components of `sample` (d × s, or empty).
  Mean(const std::string& name, const Features& inputs, Index width, const Matrix& sample,
       Parameters& parameters);

  /// Adds the mean at the inputs `x` (d × t) to `f` (t × Q).
  void add(const Vector& values, const ConstView& x, View f) const;
  void backward(const Vector& values, const ConstView& x, const ConstView& g,
                KernelGradient out) const;

  /// Returns each latent function's prior mean at `origin`, in the target's units.
  [[nodiscard]] Vector intercepts(const Vector& origin, const Target& target,
                                  const Vector& values) const;

 private:
  Slice constant_;  // Q
  Slice slope_;     // d × Q
};

}  // namespace shardgp
