#pragma once

#include "linalg/cores.hpp"
#include "linalg/packed.hpp"
#include "model/state.hpp"

/// Closed forms for the conjugate case, in which each row's term of the objective is quadratic in
/// the latent mean f and linear in the variance s. docs/method.md has the notation.
namespace shardgp {

/// Replaces the lower triangle of the precision Λ = S⁻¹ with T, where S = TᵀT. Returns false if Λ
/// is not positive definite.
[[nodiscard]] bool invert_precision(Matrix& a, const Cores& cores);

/// Replaces r with S r, where S = TᵀT and `factor` is T.
void times_covariance(const Matrix& factor, Vector& r);

/// Sets q to its optimum, Λ = I − 2G and μ = S p, given p and G, both summed
/// at μ = 0. Returns false if Λ is not positive definite.
[[nodiscard]] bool set_optimal(const ConstView& p, const Triangle& gram, WhitenedGaussian& q,
                               const Cores& cores);

/// I − S is singular in directions about which the data say nothing, so `narrowing` factorises
/// (1 + slack) I − S instead. If the caller also scales k(x, x) by 1 + slack, the error in a latent
/// variance is only slack · d, where d is the prior variance that Z leaves unexplained.
constexpr double narrowing_slack = 1e-11;

/// Sets `r` to the lower triangular R with RᵀR = (1 + slack) I − S. R exists if q is no wider than
/// the prior in any direction, as at the optimal q. Returns false if it does not exist.
/// `spare` is overwritten.
[[nodiscard]] bool narrowing(const Matrix& factor, Matrix& r, const Cores& cores, Packed& spare);

/// Returns Σ h s = tr(S G), the part of the objective that a pass without variances leaves out.
/// `spare` is overwritten.
double variance_term(const Matrix& factor, const Triangle& gram, const Cores& cores, Packed& spare);

}  // namespace shardgp
