#pragma once

#include "model/state.hpp"

/// Closed forms for the conjugate case, in which each row's term of the objective is quadratic in
/// the latent mean f and linear in the variance s. docs/method.md has the notation.
namespace shardgp {

/// Sets `factor` to T, with S = TᵀT, given the lower triangle of the precision Λ = S⁻¹. Returns
/// false if Λ is not positive definite.
[[nodiscard]] bool set_precision(const Matrix& precision, Matrix& factor);

/// Replaces r with S r, where S = TᵀT and `factor` is T.
void times_covariance(const Matrix& factor, Vector& r);

/// Sets q to its optimum, Λ = I − 2G and μ = S p, given p and the lower triangle of G, both summed
/// at μ = 0. Returns false if Λ is not positive definite.
[[nodiscard]] bool set_optimal(const ConstView& p, const Matrix& gram, WhitenedGaussian& q);

/// I − S is singular in directions about which the data say nothing, so `narrowing` factorises
/// (1 + slack) I − S instead. If the caller also scales k(x, x) by 1 + slack, the error in a latent
/// variance is only slack · d, where d is the prior variance that Z leaves unexplained.
constexpr double narrowing_slack = 1e-11;

/// Sets `r` to the lower triangular R with RᵀR = (1 + slack) I − S. R exists if q is no wider than
/// the prior in any direction, as at the optimal q. Returns false if it does not exist.
[[nodiscard]] bool narrowing(const Matrix& factor, Matrix& r);

/// Returns Σ h s = tr(S G), the part of the objective that a pass without variances leaves out.
/// `spare` is overwritten.
double variance_term(const Matrix& factor, const Matrix& gram, Matrix& spare);

}  // namespace shardgp
