#pragma once

#include "core/context.hpp"
#include "gpu/gpu_layer.hpp"
#include "gpu/row_block.hpp"
#include "objectives/bounds.hpp"

namespace shardgp::gpu {

/// The counterpart of `RowPass`. It collects the rows into blocks, passes them through a
/// `GpuLayer`, and adds up the sums of all ranks in host memory.
class GpuPass {
 public:
  /// The sums over all rows of all ranks.
  struct Totals {
    double value = 0;  ///< the row terms minus q's divergence, or NaN if Kmm cannot be factorised
    Vector gradient;   ///< with respect to the constrained values, without the part through Kmm
    Matrix p;
    GpuLayer::Sums sums;
    BoundTallies tallies;
  };

  GpuPass(const Algebra& algebra, const Gp& gp, TargetColumns columns, const Context& context);

  /// Makes one pass, and may raise `at.jitter`. With `for_bounds` it also sums the tallies, and p
  /// and G are those of the bounds. Collective.
  Totals run(GpuState& at, Rows& rows, Index step, PassRequest request, bool for_bounds = false);
  /// Completes the gradient of the last pass, and returns it with respect to θ. Collective.
  Vector finish(const GpuState& at, const Totals& totals);

  void release_memory() { layer_.release_memory(); }

 private:
  struct ThreadSums {
    double value = 0;
    Vector gradient;
    BoundTallies tallies = {};
    Buffer by_prior_variance = {};
  };

  bool advance(Rows& rows, GpuLayer::Sums& sums);
  void process(GpuLayer::Sums& sums);
  void add_row_terms(RowBlock::Piece& piece, ThreadSums& own);
  void sum_matrices(GpuLayer::Sums& sums);

  Algebra algebra_;
  const Gp& gp_;
  TargetColumns columns_;
  Context context_;
  GpuLayer layer_;

  // The state of the pass that is under way.
  PassRequest request_;
  bool for_bounds_ = false;
  Index step_ = 0;
  Vector values_;
  const Chunk* chunk_ = nullptr;
  Index taken_ = 0;  // the rows of `chunk_` that have gone into blocks
  Chunk staged_;
  Index filled_ = 0;  // the rows of `staged_` that are in use
  RowBlock block_;
  Matrix slopes_;
  std::vector<ThreadSums> threads_;
};

}  // namespace shardgp::gpu
