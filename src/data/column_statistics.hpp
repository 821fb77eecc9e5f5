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
  Vector weight;             ///< The total weight of the values that are present.
  std::vector<Index> count;  ///< Their number.
};

/// Calls its argument on each part of this rank's values, with one row of the matrix for each
/// column. Collective.
using ValueScan = std::function<void(const std::function<void(const ConstView&)>&)>;

/// Computes the statistics of `width` columns over all ranks, in two scans. NaN is left out. If
/// `weights` names a column, each row counts that many times. Collective.
ColumnStatistics column_statistics(const ValueScan& scan, Index width, std::optional<Index> weights,
                                   Team& team);

/// Computes those of all columns of a shard, without weights. Collective.
ColumnStatistics column_statistics(const Shard& shard, Team& team);

/// Returns this rank's part of a sample of up to `count` rows from all over the table. They keep
/// their numbers.
Chunk own_sample(const Shard& shard, Index count, const KeyedRandom& random);

/// Returns such a sample whole, on every rank. Collective.
Chunk whole_sample(const Shard& shard, Index count, const KeyedRandom& random, Team& team);

/// Returns a whole sample whose rows are numbered from 0. Collective.
Chunk subsample(const Shard& shard, Index count, std::uint64_t seed, Team& team);

}  // namespace shardgp
