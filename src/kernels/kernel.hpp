#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "kernels/description.hpp"

namespace shardgp {

/// Intermediate results that a kernel keeps between `cross` and `cross_backward`. Each thread has
/// its own.
struct KernelScratch {
  std::array<Buffer, 8> arrays;
  std::vector<KernelScratch> parts;
};

/// The parameter values and the two sets of points that a kernel is evaluated on.
struct KernelInputs {
  const Vector& values;  ///< all the model's parameter values; a kernel reads its own slices
  ConstView z;           ///< m × d
  ConstView x;           ///< d × t
};

/// The gradients that a backward call adds to. Each has the shape of the member of `KernelInputs`
/// with the same name.
struct KernelGradient {
  Vector& values;
  View z;
  View x;  ///< empty if the gradient with respect to x is not needed

  [[nodiscard]] bool wants_x() const { return x.size() > 0; }
};

inline View no_gradient() { return {nullptr, 0, 0}; }

/// The number of random features that approximate one function drawn from the prior.
constexpr Index feature_count = 256;

/// Evaluates independent random functions φⱼ, each with mean 0 and E φⱼ(x) φⱼ(x′) = k(x, x′). It
/// returns φⱼ(xᵢ) as a `feature_count` × t matrix. The row numbers in `numbers` determine the draws
/// of any white noise.
using RandomFeatures = std::function<Matrix(const ConstView& x, std::span<const Index> numbers)>;

/// A covariance function, evaluated one tile of rows at a time. A kernel is immutable: the values
/// of its parameters are passed to each call.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  [[nodiscard]] virtual KernelDescription describe() const = 0;

  /// Sets k(j, i) = k(zⱼ, xᵢ). The two points count as different observations even where they
  /// coincide, so white noise adds nothing here.
  virtual void cross(const KernelInputs& in, View k, KernelScratch& scratch) const = 0;
  /// Adds the gradient of Σ dk ∘ k to `out`, where `dk` is the objective's gradient with respect to
  /// k. `k` and `scratch` must be as `cross` left them, and `scratch` is used up.
  virtual void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                              KernelScratch& scratch, KernelGradient out) const = 0;

  /// Sets k(i) = k(xᵢ, xᵢ). Both this and `diagonal_backward` ignore z.
  virtual void diagonal(const KernelInputs& in, View k, KernelScratch& scratch) const = 0;
  virtual void diagonal_backward(const KernelInputs& in, const ConstView& dk,
                                 KernelScratch& scratch, KernelGradient out) const = 0;

  /// Draws random features of this kernel for inputs with `dims` dimensions. The kernel and
  /// `values` must outlive the result.
  [[nodiscard]] virtual RandomFeatures draw_features(const Vector& values, Index dims,
                                                     RandomSequence& sequence) const = 0;
};

using KernelPtr = std::unique_ptr<const Kernel>;

}  // namespace shardgp
