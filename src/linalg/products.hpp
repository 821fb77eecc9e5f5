#pragma once

#include "linalg/cores.hpp"
#include "linalg/packed.hpp"

namespace shardgp {

/// Computes C = α A B or C += α A B. The operands are packed into thread-local buffers, so C may
/// overlap A or B.
void product(double alpha, const Operand& a, const Operand& b, const Destination& c,
             Precision precision = Precision::float64);

/// Computes C = A B for square matrices, shared among `cores`. With `Shape::lower`, the elements
/// above the diagonal are unspecified. C may be A, or B unless that is transposed. `spare` is
/// overwritten.
void product(const Operand& a, const Operand& b, Matrix& c, Shape shape, const Cores& cores,
             Packed& spare);

/// Computes C = α A B or C += α A B, where only B still needs packing. C may overlap B.
void product(double alpha, const Packed& a, const Operand& b, const Destination& c);

/// Adds A diag(h) Aᵀ to G. The weights h may have either sign.
void add_weighted_gram(const ConstView& a, const ConstView& h, Triangle& g, Precision precision);

}  // namespace shardgp
