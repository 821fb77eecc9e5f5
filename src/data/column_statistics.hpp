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

/// Collective. The columns marked in `logs` are measured after a logarithm.
ColumnStatistics column_statistics(const Shard& shard, const std::vector<bool>& logs, Team& team);

/// Collective. Up to `count` rows from all over the table, the same on every rank.
Chunk subsample(const Shard& shard, Index count, std::uint64_t seed, Team& team);

}  // namespace shardgp
