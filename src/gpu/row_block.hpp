#pragma once

#include <functional>

#include "model/gp.hpp"

namespace shardgp::gpu {

/// The host's side of a block of rows that a `GpuLayer` works on. The host keeps the work that
/// takes O(d + Q) a row: the mean function, k(x, x) and the likelihood. It does that in tiles, on
/// threads.
class RowBlock {
 public:
  /// One tile's marginals, in the form that likelihoods take.
  struct Piece {
    Index first = 0;  ///< the position of the tile's first row in the block
    Tile tile;
    Marginals q, slopes;
    Buffer prior_variance;
    KernelScratch kernel;
  };
  using Visit = std::function<void(Piece&, int thread)>;

  /// Encodes the rows `range` of `rows`, which must outlive the block's use.
  void encode(const Gp& gp, TargetColumns columns, const Chunk& rows, RowRange range, int threads);
  /// Returns the inputs of all rows, as d × t.
  [[nodiscard]] ConstView x() const { return *x_; }

  /// Turns the result of `GpuLayer::forward` into each tile's marginals, and visits the tile.
  void for_each_piece(const Prior& prior, const Vector& values, const Matrix& projected,
                      bool is_gradient_pass, const Visit& visit);

 private:
  void on_all_threads(const Visit& visit);

  std::vector<Piece> pieces_;
  Index count_ = 0;  // of the pieces in use
  int threads_ = 1;
  Buffer x_;
};

/// Returns the arguments for a kernel's `diagonal`, which needs no inducing inputs.
inline KernelInputs diagonal_inputs(const Vector& values, const ConstView& x) {
  return {values, {nullptr, 0, x.rows()}, x};
}

}  // namespace shardgp::gpu
