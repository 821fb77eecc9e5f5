#pragma once

#include "linalg/packed.hpp"

namespace shardgp {

/// Computes C = α A B or C += α A B. The operands are packed into thread-local buffers, so C may
/// overlap A or B.
void product(double alpha, const Operand& a, const Operand& b, const Destination& c,
             Precision precision = Precision::float64);

/// Adds A diag(h) Aᵀ to the lower triangle of G. The weights h may have either sign.
void add_weighted_gram(const ConstView& a, const ConstView& h, View g, Precision precision);

/// Replaces the lower triangle L with L⁻¹.
void invert_lower(Eigen::Ref<Matrix> l);

/// Sets both triangles of `out` to TᵀT, for a lower triangular T.
void transposed_square(const Matrix& t, Matrix& out, Precision precision = Precision::float64);

}  // namespace shardgp
