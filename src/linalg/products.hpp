#pragma once

#include "linalg/packed.hpp"

namespace shardgp {

/// C = α A B or C += α A B, packing into memory that the thread keeps. C may overlap A or B.
void product(double alpha, const Operand& a, const Operand& b, const Destination& c,
             Precision precision = Precision::float64);

/// The lower triangle of G += A diag(h) Aᵀ. The weights may have either sign.
void add_weighted_gram(const ConstView& a, const ConstView& h, View g, Precision precision);

/// Replaces the lower triangle L with L⁻¹.
void invert_lower(Eigen::Ref<Matrix> l);

/// The whole of TᵀT, for a lower triangular T.
void transposed_square(const Matrix& t, Matrix& out, Precision precision = Precision::float64);

}  // namespace shardgp
