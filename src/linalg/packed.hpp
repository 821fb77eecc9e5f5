#pragma once

#include "core/matrix.hpp"
#include "linalg/precision.hpp"

/// Matrix products on operands that are packed once and used many times.
///
/// A BLAS call packs both operands every time, knows at most one triangle of the three, and has
/// one precision. A step multiplies the same m × m matrices into every tile, and most of its m³
/// products have two or three triangles. docs/performance.md compares the two.
namespace shardgp {

/// Which elements of a matrix count. The others are taken as 0, whatever their memory holds.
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

/// Where a product goes. With `Shape::lower`, elements above the diagonal may or may not be set.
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
  Index rows = 0;   ///< of a left operand; the columns of a right one
  Index depth = 0;  ///< the dimension that the product sums over
  Index width = 0;  ///< rows of a panel
  Shape shape = Shape::full;
  Precision precision = Precision::float64;
  Aligned<std::byte> memory;

  /// Packs A, or A diag(scales) if A is not transposed.
  void set_left(const Operand& a, Precision arithmetic, const double* scales = nullptr);
  void set_right(const Operand& b, Precision arithmetic);
};

/// C = α A B, or C += α A B. An operand that was packed as a left one can serve as `b` too, and
/// then stands for its transpose.
void multiply(double alpha, const Packed& a, const Packed& b, const Destination& c);

}  // namespace shardgp
