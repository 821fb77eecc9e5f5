#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "kernels/description.hpp"

namespace shardgp {

/// What a kernel keeps between `cross` and `cross_backward`. Each thread has its own.
struct KernelScratch {
  std::array<Buffer, 8> arrays;
  std::vector<KernelScratch> parts;
};

/// What a kernel is evaluated on.
struct KernelInputs {
  const Vector& values;  ///< of all the model's parameters; a kernel knows its slices
  ConstView z;           ///< m × d
  ConstView x;           ///< d × t
};

/// What a backward call adds to. Each has the shape of its namesake in `KernelInputs`.
struct KernelGradient {
  Vector& values;
  View z;
  View x;  ///< empty if nobody needs it

  [[nodiscard]] bool wants_x() const { return x.size() > 0; }
};

inline View no_gradient() { return {nullptr, 0, 0}; }

/// How many random features make one draw of a function.
constexpr Index feature_count = 256;

/// Independent random functions φⱼ, each of mean 0 and with E φⱼ(x) φⱼ(x′) = k(x, x′). It returns
/// φⱼ(xᵢ) as `feature_count` × t. The rows' numbers are the keys of any white noise.
using RandomFeatures = std::function<Matrix(const ConstView& x, std::span<const Index> numbers)>;

/// A covariance function, a tile at a time. Kernels hold no values and never change.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  [[nodiscard]] virtual KernelDescription describe() const = 0;

  /// k(j, i) = k(zⱼ, xᵢ), for two different draws: white noise adds nothing here.
  virtual void cross(const KernelInputs& in, View k, KernelScratch& scratch) const = 0;
  /// Adds the gradient of Σ dk ∘ k, where `k` and `scratch` are as `cross` left them.
  virtual void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                              KernelScratch& scratch, KernelGradient out) const = 0;

  /// k(i) = k(xᵢ, xᵢ). These two ignore z.
  virtual void diagonal(const KernelInputs& in, View k, KernelScratch& scratch) const = 0;
  virtual void diagonal_backward(const KernelInputs& in, const ConstView& dk,
                                 KernelScratch& scratch, KernelGradient out) const = 0;

  /// For inputs with `dims` features. The kernel and `values` must outlive the result.
  [[nodiscard]] virtual RandomFeatures draw_features(const Vector& values, Index dims,
                                                     RandomSequence& sequence) const = 0;
};

using KernelPtr = std::unique_ptr<const Kernel>;

}  // namespace shardgp
