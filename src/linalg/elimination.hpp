#pragma once

#include "core/matrix.hpp"

namespace shardgp {

/// A small symmetric matrix, held in its lower triangle, whose leading variables can be eliminated
/// by a partial Cholesky factorisation. For a covariance matrix, that conditions the other
/// variables on them. Up to a few hundred rows, this is several times as fast as LAPACK.
class Elimination {
 public:
  /// The columns are padded to a multiple of this many elements, which fills whole SIMD vectors.
  static constexpr Index padding = 8;
  static Index padded(Index size) { return (size + padding - 1) / padding * padding; }

  /// Sets the size. The elements are unspecified afterwards.
  void resize(Index size) {
    size_ = size;
    matrix_.shape(padded(size), padded(size));
  }
  [[nodiscard]] Index size() const { return size_; }

  double& operator()(Index row, Index col) { return matrix_(row, col); }
  double operator()(Index row, Index col) const { return matrix_(row, col); }
  /// Returns the whole matrix with its padding, which may be overwritten freely.
  View with_padding() { return *matrix_; }

  /// Replaces the first `count` columns with those of the Cholesky factor L, and the rest with
  /// their Schur complement. The diagonal of L is stored as its reciprocal. A variable whose pivot
  /// is not above `least` adds nothing to those before it, so its column becomes 0.
  void eliminate(Index count, double least);

  /// After `eliminate(count)`, sets `out` to A⁻¹a. A is the leading block of the original matrix,
  /// and a is the start of its row `row`, which lies below that block.
  void solve_for_row(Index row, Index count, Vector& out) const;

 private:
  Index size_ = 0;
  Buffer matrix_;
};

}  // namespace shardgp
