#pragma once

#include "kernels/context.hpp"

namespace shardgp {

/// k = variance · φ(r²), with r² = Σₖ (zₖ − xₖ)² / lengthscaleₖ². A subclass supplies φ.
class Stationary : public ConstantDiagonal {
 public:
  Stationary(const Expression& call, const KernelContext& context);
  Stationary(Slice variance, Slice lengthscale)
      : ConstantDiagonal(variance), lengthscale_(lengthscale) {}

  /// Declares the lengthscales, from the arguments `lengthscale` and `ard`.
  static Slice add_lengthscale(const Expression& call, const KernelContext& context);

  void cross(const KernelInputs& in, View k, KernelScratch& scratch) const final;
  void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                      KernelScratch& scratch, KernelGradient out) const final;
  [[nodiscard]] RandomFeatures draw_features(const Vector& values, Index dims,
                                             RandomSequence& sequence) const final;

 protected:
  /// The arguments of `profile`, which evaluates k and its derivatives on a few columns of a tile,
  /// few enough to stay in the L1 cache.
  struct Strip {
    double variance;
    double shape;
    View slope;     ///< r² on entry; ∂k/∂r² on return
    View k;         ///< to be filled
    View by_shape;  ///< ∂k/∂shape, to be filled if φ has a shape parameter
  };
  virtual void profile(Strip strip) const = 0;

  /// Returns the norm of an angular frequency. If `tail` is uniform on (0, 1), the result is a draw
  /// from the spectral density of φ. A smaller `tail` gives a higher frequency.
  [[nodiscard]] virtual double radius(double tail, Index dims, double shape,
                                      RandomSequence& sequence) const = 0;

  /// Returns the constant c if ∂k/∂r² = c·k, and 0 if there is no such constant. If it is not 0, a
  /// strip's `slope` shares the memory of its `k`, which saves one array per tile.
  [[nodiscard]] virtual double slope_per_value() const { return 0; }

  [[nodiscard]] KernelDescription described_as(KernelDescription::Kind kind, int order = 0) const {
    return {kind, variance_slice(), lengthscale_, {}, shape_, order};
  }

  void set_shape(Slice shape) { shape_ = shape; }

 private:
  Slice lengthscale_;
  Slice shape_;
};

}  // namespace shardgp
