#pragma once

#include "core/triangle.hpp"
#include "linalg/precision.hpp"

/// Matrix products on operands that are packed once and used many times.
///
/// The BLAS suits these products poorly: a call packs both operands every time, exploits the
/// triangular shape of at most one of its three matrices, and uses one precision throughout. A
/// training step multiplies every tile by the same m × m matrices, and in most of its O(m³)
/// products two or all three matrices are triangular. docs/performance.md compares these routines
/// with the BLAS.
namespace shardgp {

/// The part of a matrix that is used. Elements outside it are taken as 0, whatever their memory
/// holds.
enum class Shape { full, lower, upper };

/// A block of a column-major matrix, or its transpose.
struct Operand {
  const double* data;
  Index rows;
  Index cols;
  Index stride;
  Shape shape = Shape::full;
  bool is_transposed = false;
  Index diagonal = 0;  ///< The edge of a triangle passes through the elements (i, i + diagonal).

  [[nodiscard]] Operand transposed() const {
    const Shape mirrored = shape == Shape::full    ? shape
                           : shape == Shape::lower ? Shape::upper
                                                   : Shape::lower;
    return {data, cols, rows, stride, mirrored, !is_transposed, -diagonal};
  }
  [[nodiscard]] Operand columns(RowRange which) const {
    return {data + which.first * (is_transposed ? 1 : stride),
            rows,
            which.count,
            stride,
            shape,
            is_transposed,
            diagonal - which.first};
  }
};

template <class Dense>
Operand full(const Dense& a) {
  return {a.data(), a.rows(), a.cols(), a.outerStride()};
}

/// `a` holds some columns of a lower triangular matrix, starting with column `first`.
template <class Dense>
Operand lower(const Dense& a, Index first = 0) {
  return {a.data(), a.rows(), a.cols(), a.outerStride(), Shape::lower, false, -first};
}

/// The matrix that a product is written or added to. With `Shape::lower`, elements above the
/// diagonal may or may not be written.
struct Destination {
  double* data;
  Index stride;
  Shape shape;
  bool add;
  Index first = 0;  ///< the number of its first column in the triangular matrix that it is part of
  bool is_packed = false;  ///< whether it is a `Triangle`
};

template <class Dense>
Destination into(Dense&& c, Shape shape = Shape::full, Index first = 0) {
  return {c.data(), c.outerStride(), shape, false, first};
}

template <class Dense>
Destination onto(Dense&& c, Shape shape = Shape::full, Index first = 0) {
  return {c.data(), c.outerStride(), shape, true, first};
}

inline Destination onto(Triangle& c) {
  return {c.values.data(), c.order, Shape::lower, true, 0, true};
}

/// An operand cut into panels of a few rows, laid out in the order in which a product reads them.
/// The zeros of a triangular operand take no memory.
struct Packed {
  Index rows = 0;   ///< the rows of a left operand, or the columns of a right one
  Index depth = 0;  ///< the dimension that the product sums over
  Index width = 0;  ///< the number of rows in a panel
  Shape shape = Shape::full;
  Index diagonal = 0;
  Precision precision = Precision::float64;
  Aligned<std::byte> memory;
  std::vector<Index> origins;  ///< where in `memory` each panel's column 0 is, or would be

  void set_left(const Operand& a, Precision arithmetic, int threads = 1);
  void set_right(const Operand& b, Precision arithmetic, int threads = 1);
  /// Packs A diag(scales) as a left operand. A must not be transposed.
  void set_scaled_left(const Operand& a, const double* scales, Precision arithmetic);
};

/// Computes C = α A B, or C += α A B. A matrix that was packed as a left operand may also be passed
/// as `b`, in which case B is its transpose.
void multiply(double alpha, const Packed& a, const Packed& b, const Destination& c);
/// Computes only some rows of C. The first must be one at which a panel of A begins.
void multiply(double alpha, const Packed& a, const Packed& b, const Destination& c, RowRange rows);

}  // namespace shardgp
