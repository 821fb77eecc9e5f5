#pragma once

#include <string>

#include "core/matrix.hpp"

/// The BLAS and LAPACK calls that ShardGP makes. Triangular and symmetric matrices are stored in
/// their lower triangles.
namespace shardgp::blas {

enum class Op : char { plain = 'N', transposed = 'T' };
enum class Side : char { left = 'L', right = 'R' };

/// C = α op(A) op(B) + β C
void gemm(double alpha, const ConstView& a, Op op_a, const ConstView& b, Op op_b, double beta,
          View c);
/// x = op(L) x
void trmv(const ConstView& l, Op op, View x);
/// B = op(L)⁻¹ B or B op(L)⁻¹
void trsm(Side side, const Eigen::Ref<const Matrix>& l, Op op, Eigen::Ref<Matrix> b);

/// Replaces A with its Cholesky factor L, where L Lᵀ = A. Returns false if A is not positive
/// definite or not finite.
[[nodiscard]] bool cholesky(View a);
/// Replaces L with L⁻¹.
void invert_triangle(View l);

/// Replaces the symmetric matrix A with its eigenvectors, and returns its eigenvalues in ascending
/// order. They are NaN if A is not finite.
Vector eigendecompose(View a);

/// Copies the lower triangle onto the upper.
void mirror_lower(View a);

/// Returns OpenBLAS's version and the compute kernel that it chose for this processor, or "not
/// OpenBLAS".
std::string description();

}  // namespace shardgp::blas
