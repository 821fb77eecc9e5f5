#pragma once

#include "model/state.hpp"
#include "optim/adam.hpp"

/// Two ways to update the variational distribution q of one latent function. Both take the
/// gradients of the objective's data term: p with respect to the mean μ, and G (`gram`) with
/// respect to the covariance S = TᵀT.
namespace shardgp {

/// The natural-gradient update with step size γ: Λ ← (1 − γ) Λ + γ (I − 2G), then μ ← μ + γ
/// Λ⁻¹(p − μ), where Λ = S⁻¹.
struct NaturalGradient {
  Matrix precision;  ///< the lower triangle of Λ; empty before the first step

  Vector move;  ///< the change in μ; a member only so that its memory is reused

  /// Takes one step, halving γ for as long as Λ would not be positive definite. A step that would
  /// move μ by more than `reach` prior standard deviations is shortened to that length.
  void ascend(WhitenedGaussian& q, const ConstView& p, const Matrix& gram, double gamma,
              double reach);

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("precision", self.precision);
  }
};

/// Takes one Adam step on μ and on the lower triangle of T, with learning rate `rate`. The diagonal
/// of T is updated on a log scale.
void ascend_by_adam(Adam& adam, WhitenedGaussian& q, const ConstView& p, const Matrix& gram,
                    double rate);

/// Sets `out` to the objective's gradient with respect to T, which is the lower triangle of 2 T
/// G − T + diag(1/Tᵢᵢ).
void factor_gradient(const Matrix& factor, const Matrix& gram, View out);

}  // namespace shardgp
