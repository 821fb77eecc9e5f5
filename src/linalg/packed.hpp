#pragma once

#include "core/matrix.hpp"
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

  [[nodiscard]] Operand transposed() const {
    const Shape mirrored = shape == Shape::full    ? shape
                           : shape == Shape::lower ? Shape::upper
                                                   : Shape::lower;
    return {data, cols, rows, stride, mirrored, !is_transposed};
  }
};

template <class Dense>
Operand full(const Dense& a) {
  return {a.data(), a.rows(), a.cols(), a.outerStride()};
}

template <class Dense>
Operand lower(const Dense& a) {
  return {a.data(), a.rows(), a.cols(), a.outerStride(), Shape::lower};
}

/// The matrix that a product is written or added to. With `Shape::lower`, elements above the
/// diagonal may or may not be written.
struct Destination {
  double* data;
  Index stride;
  Shape shape;
  bool add;
};

template <class Dense>
Destination into(Dense&& c, Shape shape = Shape::full) {
  return {c.data(), c.outerStride(), shape, false};
}

template <class Dense>
Destination onto(Dense&& c, Shape shape = Shape::full) {
  return {c.data(), c.outerStride(), shape, true};
}

/// An operand cut into panels of a few rows, laid out in the order in which a product reads them.
struct Packed {
  Index rows = 0;   ///< the rows of a left operand, or the columns of a right one
  Index depth = 0;  ///< the dimension that the product sums over
  Index width = 0;  ///< the number of rows in a panel
  Shape shape = Shape::full;
  Precision precision = Precision::float64;
  Aligned<std::byte> memory;

  /// Packs A as a left operand. If `scales` is given it packs A diag(scales), and A must then not
  /// be transposed.
  void set_left(const Operand& a, Precision arithmetic, const double* scales = nullptr);
  void set_right(const Operand& b, Precision arithmetic);
};

/// Computes C = α A B, or C += α A B. A matrix that was packed as a left operand may also be passed
/// as `b`, in which case B is its transpose.
void multiply(double alpha, const Packed& a, const Packed& b, const Destination& c);

}  // namespace shardgp
