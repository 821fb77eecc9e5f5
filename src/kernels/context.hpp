#pragma once

#include <string>

#include "core/expression.hpp"
#include "core/parameters.hpp"
#include "kernels/kernel.hpp"

namespace shardgp {

/// What a kernel needs in order to declare its parameters: where they go, their units, and what
/// to start them at.
struct KernelContext {
  Parameters* parameters = nullptr;
  Names features;
  Vector unit;               ///< of each feature: data units per model unit
  Vector spread;             ///< of each feature: its standard deviation in model units
  double variance = 1;       ///< where this kernel's variance starts, in model units
  double variance_unit = 1;  ///< 1 for the later factors of a product
  double reach = 1;          ///< multiplies the starting lengthscales
  /// Some rows (d × s) to start frequencies from. A saved model is rebuilt without them, so nothing
  /// but starting values may depend on them.
  Matrix sample_x;
  Vector sample_y;
  std::string prefix = "kernel";

  [[nodiscard]] Index dims() const { return unit.size(); }

  /// Declares the variance, from the argument `variance` or else `share` of the default.
  [[nodiscard]] Slice add_variance(const Expression& call, double share = 1) const;

  /// The positive argument `key`, which is one number or one per feature, divided by `units`.
  [[nodiscard]] static Vector per_feature(const Expression& call, const std::string& key,
                                          const Vector& units);
};

/// A kernel whose diagonal is its variance. An empty slice holds that at 1.
class ConstantDiagonal : public Kernel {
 public:
  void diagonal(const KernelInputs& in, View k, KernelScratch& /*scratch*/) const final {
    k.setConstant(variance(in.values));
  }
  void diagonal_backward(const KernelInputs& /*in*/, const ConstView& dk,
                         KernelScratch& /*scratch*/, KernelGradient out) const final {
    variance_.of(out.values).array() += dk.sum();
  }

 protected:
  explicit ConstantDiagonal(Slice variance) : variance_(variance) {}

  [[nodiscard]] double variance(const Vector& values) const { return variance_.of(values).prod(); }
  [[nodiscard]] Slice variance_slice() const { return variance_; }

  /// The variance's part of `cross_backward`.
  void variance_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                         KernelGradient& out) const;

 private:
  Slice variance_;
};

}  // namespace shardgp
