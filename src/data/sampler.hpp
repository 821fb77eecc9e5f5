#pragma once

#include <vector>

#include "core/random.hpp"
#include "core/rows.hpp"

namespace shardgp {

struct WeightedRow {
  Index row;
  double weight;
};

/// Draws batches that do not depend on how the rows are sharded.
///
/// The rows are cut into as many strata as a batch has rows. Each stratum contributes one row,
/// weighted by the stratum's size. A stratum of k rows gives each of them once in k steps, in an
/// order that depends on the seed. So there is no state to save, and a sorted file needs no
/// shuffle.
class Sampler {
 public:
  /// With `grows`, the batch size doubles at steps 800 and 3200. Early progress is limited by the
  /// step size, and later progress by the noise of the gradient, which larger batches reduce.
  Sampler(Index rows, Index batch, KeyedRandom random, bool grows = false)
      : rows_(rows), batch_(std::min(batch, rows)), random_(random), grows_(grows) {}

  [[nodiscard]] Index batch_size(Index step) const;
  [[nodiscard]] bool takes_all() const { return batch_ == rows_; }

  /// Sets `picks` to the rows of step `step`'s batch that lie in `shard`, in ascending order.
  void draw(Index step, RowRange shard, std::vector<WeightedRow>& picks) const;

 private:
  Index rows_;
  Index batch_;
  KeyedRandom random_;
  bool grows_;
};

/// Keeps only the `rows` that are in the first batch of `sampler` or, if `drawn` is false, only
/// those that are not. The rows must be in ascending order.
void keep_sample(Chunk& rows, const Sampler& sampler, bool drawn = true);

}  // namespace shardgp
