#pragma once

#include <string>

#include "core/expression.hpp"
#include "core/parameters.hpp"
#include "kernels/kernel.hpp"

namespace shardgp {

/// What a kernel needs in order to declare its parameters: the `Parameters` to add them to, their
/// units and their starting values. Model units are those of the data after scaling.
struct KernelContext {
  Parameters* parameters = nullptr;
  Names features;
  Vector unit;          ///< for each feature, data units per model unit
  Vector spread;        ///< each feature's standard deviation, in model units
  double variance = 1;  ///< this kernel's starting variance, in model units
  /// The factor that converts the variance from model units to data units. In a product of kernels
  /// it is 1 for all but the first.
  double variance_unit = 1;
  double reach = 1;  ///< multiplies the starting lengthscales
  Index repeat = 0;  ///< how many equal terms of a sum come before this kernel
  /// A sample of s rows (d × s), with its targets, from which starting frequencies are estimated. A
  /// saved model is rebuilt without the sample, so only starting values may depend on it.
  Matrix sample_x;
  Vector sample_y;
  std::string prefix = "kernel";

  [[nodiscard]] Index dims() const { return unit.size(); }

  /// Declares the kernel's variance. It starts at the argument `variance` if that is given, and
  /// otherwise at `share` times the default.
  [[nodiscard]] Slice add_variance(const Expression& call, double share = 1) const;

  /// Returns the positive argument `key` divided by `units`, with one value per feature. The user
  /// may give one number for all features, or one for each.
  [[nodiscard]] static Vector per_feature(const Expression& call, const std::string& key,
                                          const Vector& units);
};

/// A kernel for which k(x, x) is its variance at every x. An empty slice fixes the variance at 1.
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

  /// Adds the gradient with respect to the variance, as one part of `cross_backward`.
  void variance_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                         KernelGradient& out) const;

 private:
  Slice variance_;
};

}  // namespace shardgp
