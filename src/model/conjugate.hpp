#pragma once

#include "model/state.hpp"

/// Closed forms for a row term that is quadratic in f and linear in s.
namespace shardgp {

/// Sets T from the lower triangle of Λ = S⁻¹. False if Λ is not positive definite.
[[nodiscard]] bool set_precision(const Matrix& precision, Matrix& factor);

/// r ← S r
void times_covariance(const Matrix& factor, Vector& r);

/// The best q, from p and the lower triangle of G at μ = 0: Λ = I − 2G and μ = S p.
[[nodiscard]] bool set_optimal(const ConstView& p, const Matrix& gram, WhitenedGaussian& q);

/// I − S is singular in the directions that no row informs, so `narrowing` adds this to I. Taking
/// (1 + slack) k(x, x) too leaves an error of only slack · d in a variance.
constexpr double narrowing_slack = 1e-11;

/// Sets the lower triangular R with RᵀR = (1 + slack) I − S. There is one if the rows have only
/// narrowed the prior, as at the best q; otherwise it returns false.
[[nodiscard]] bool narrowing(const Matrix& factor, Matrix& r);

/// Σ h s = tr(S G): what a pass without variances leaves out. `spare` is overwritten.
double variance_term(const Matrix& factor, const Matrix& gram, Matrix& spare);

}  // namespace shardgp
