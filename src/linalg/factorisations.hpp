#pragma once

#include "linalg/cores.hpp"

/// The Cholesky factorisation and the triangular inverse, shared among cores. LAPACK works on the
/// blocks along the diagonal, and packed products do the rest.
namespace shardgp {

/// Replaces A with its Cholesky factor L, where L Lᵀ = A. A rank needs only the lower triangle of
/// the rows that a `Division` gives it, and gets all of L. Returns false if A is not positive
/// definite or not finite.
[[nodiscard]] bool cholesky(Matrix& a, const Cores& cores);

/// Replaces the lower triangular L, whose upper triangle must hold zeros, with L⁻¹.
void invert_lower(Matrix& l, const Cores& cores);

}  // namespace shardgp
