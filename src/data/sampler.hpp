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
/// The rows are cut into as many strata as a batch has rows. Each gives one row, weighted by the
/// stratum's size. Over as many steps as it has rows, a stratum gives each of them once, in an
/// order that is keyed by the seed. So there is no state, and a sorted file needs no shuffle.
class Sampler {
 public:
  /// A batch that `grows` doubles at steps 800 and 3200. Early steps are limited by how far
  /// they go, and later ones by their noise.
  Sampler(Index rows, Index batch, KeyedRandom random, bool grows = false)
      : rows_(rows), batch_(std::min(batch, rows)), random_(random), grows_(grows) {}

  [[nodiscard]] Index batch_size(Index step) const;
  [[nodiscard]] bool takes_all() const { return batch_ == rows_; }

  /// The rows of step `step`'s batch that lie in `shard`, in order.
  void draw(Index step, RowRange shard, std::vector<WeightedRow>& picks) const;

 private:
  Index rows_;
  Index batch_;
  KeyedRandom random_;
  bool grows_;
};

/// Keeps those of `rows`, which are in order, that one draw of `sampler` has, or with `drawn`
/// false the others.
void keep_sample(Chunk& rows, const Sampler& sampler, bool drawn = true);

}  // namespace shardgp
