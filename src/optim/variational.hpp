#pragma once

#include "core/triangle.hpp"
#include "linalg/cores.hpp"
#include "model/state.hpp"
#include "optim/adam.hpp"

/// Two ways to update the variational distribution q of one latent function. Both take the
/// gradients of the objective's data term: p with respect to the mean μ, and G (`gram`) with
/// respect to the covariance S = TᵀT.
namespace shardgp {

struct NaturalStep {
  double gamma = 1;
  /// A step that would move μ by more than this many prior standard deviations is shortened.
  double reach = INFINITY;

  /// Halves γ until Λ is positive definite, and returns false if that never happens. The last call
  /// of `is_positive_at` is with the final γ.
  [[nodiscard]] bool shorten_until(const std::function<bool(double)>& is_positive_at);
  /// Returns the move of μ, shortened if need be.
  [[nodiscard]] Vector within_reach(const Vector& move) const {
    return std::min(1.0, reach / move.norm()) * move;
  }
};

/// The natural-gradient update with step size γ: Λ ← (1 − γ) Λ + γ (I − 2G), then μ ← μ + γ
/// Λ⁻¹(p − μ), where Λ = S⁻¹.
struct NaturalGradient {
  /// Matrices that are no longer needed, and whose memory can take the results of a step.
  struct Spare {
    SharedMatrix factor;
    SharedMatrix precision;
  };

  SharedMatrix
      precision;  ///< Λ as one column, packed like a `Triangle`; empty before the first step

  /// Takes one step, halving γ for as long as Λ would not be positive definite. If it is stopped,
  /// nothing has changed.
  void ascend(WhitenedGaussian& q, const ConstView& p, const Triangle& gram, NaturalStep step,
              const Cores& cores, Spare spare = {});

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("packed_precision", self.precision);
  }
};

/// Takes one Adam step on μ and on the lower triangle of T, with learning rate `rate`. The diagonal
/// of T is updated on a log scale.
void ascend_by_adam(Adam& adam, WhitenedGaussian& q, const ConstView& p, const Triangle& gram,
                    double rate, const Cores& cores);

/// Takes that step on μ alone, for a latent function whose T belongs to another.
void ascend_mean_by_adam(Adam& adam, Vector& mean, const ConstView& p, double rate);

/// Returns T after a natural-gradient step on S alone, to first order. The step size is at most γ,
/// and is shortened so that S changes by at most `share` of itself, as a root mean square over its
/// eigenvalues. The predictive objective needs that, since its G has no fixed scale or sign.
Matrix factor_after_bounded_step(const Matrix& factor, const Triangle& gram, double gamma,
                                 double share, const Cores& cores);

/// Sets `out` to the objective's gradient with respect to T, which is the lower triangle of 2 T
/// G − T + diag(1/Tᵢᵢ).
void factor_gradient(const Matrix& factor, const Triangle& gram, const Cores& cores, Matrix& out);

}  // namespace shardgp
