#pragma once

#include "model/state.hpp"
#include "optim/adam.hpp"

/// Two ways to move one latent function's q, given the data term's derivatives p and G.
namespace shardgp {

/// The natural gradient: Λ ← (1 − γ) Λ + γ (I − 2G), then μ ← μ + γ Λ⁻¹(p − μ), with Λ = S⁻¹.
struct NaturalGradient {
  Matrix precision;  ///< the lower triangle of Λ; empty before the first step

  Vector move;  ///< of μ; kept only for its memory

  /// Halves γ for as long as Λ would be indefinite. A step that would move μ by more than `reach`
  /// prior standard deviations is shortened to that.
  void ascend(WhitenedGaussian& q, const ConstView& p, const Matrix& gram, double gamma,
              double reach);

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("precision", self.precision);
  }
};

/// Adam on μ and on the lower triangle of T, whose diagonal moves on a log scale.
void ascend_by_adam(Adam& adam, WhitenedGaussian& q, const ConstView& p, const Matrix& gram,
                    double rate);

/// The objective's derivative by T: the lower triangle of 2 T G − T + diag(1/Tᵢᵢ).
void factor_gradient(const Matrix& factor, const Matrix& gram, View out);

}  // namespace shardgp
