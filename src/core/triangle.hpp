#pragma once

#include "core/rows.hpp"

namespace shardgp {

/// A symmetric matrix of which only the lower triangle is stored, column after column. This is
/// LAPACK's packed storage.
struct Triangle {
  Index order = 0;  ///< the number of rows, and of columns
  Vector values;

  /// Returns the position in `values` of the diagonal element of column j.
  static Index start(Index order, Index j) { return j * order - j * (j - 1) / 2; }

  /// Packs the lower triangle of `a`.
  static Triangle of(const Matrix& a) {
    Triangle packed{a.rows(), Vector(start(a.rows(), a.rows()))};
    for (Index j = 0; j < a.rows(); ++j) packed.column(j) = a.col(j).tail(a.rows() - j);
    return packed;
  }

  void set_zero(Index new_order) {
    order = new_order;
    values.setZero(start(order, order));
  }

  /// Returns column j from the diagonal down.
  View column(Index j) { return {&values[start(order, j)], order - j, 1}; }
  [[nodiscard]] ConstView column(Index j) const { return {&values[start(order, j)], order - j, 1}; }

  /// Sets `out` to whole columns of the matrix, starting with column `first`.
  void unpack(Index first, View out) const {
    constexpr Index line = 8;  // Filling a few columns at a time keeps them in the cache.
    const Index end = first + out.cols();
    for (Index left = first; left < end; left += line) {
      const Index right = std::min(left + line, end);
      for (Index i = 0; i < right; ++i) {
        const double* row = &values[start(order, i)] - i;
        for (Index j = std::max(left, i + 1); j < right; ++j) out(i, j - first) = row[j];
      }
    }
    for (Index j = first; j < end; ++j) out.col(j - first).tail(order - j) = column(j);
  }
};

}  // namespace shardgp
