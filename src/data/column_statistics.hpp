#pragma once

#include "data/shard.hpp"

namespace shardgp {

/// Each column's mean, standard deviation and range, the same to the last bit on any number of
/// ranks.
struct ColumnStatistics {
  Vector mean;
  Vector sd;
  Vector lowest;
  Vector highest;
};

/// Computes the statistics over all ranks. For the columns marked in `logs`, they are those of the
/// logarithm. Collective.
ColumnStatistics column_statistics(const Shard& shard, const std::vector<bool>& logs, Team& team);

/// Returns up to `count` rows from all over the table, the same on every rank. Collective.
Chunk subsample(const Shard& shard, Index count, std::uint64_t seed, Team& team);

}  // namespace shardgp
