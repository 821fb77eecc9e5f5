#pragma once

#include "data/shard.hpp"
#include "model/saved_model.hpp"

/// Moving the training rows between the ranks' shards and a model's file, a piece at a time.
namespace shardgp {

/// Returns the whole table of `shard` for rank 0 to read. `ask` must run `piece_of` on all ranks.
std::shared_ptr<const LargeTable> table_of(const Shard& shard, const Team::Errand& ask);
std::string piece_of(const Shard& shard, const std::string& request, Team& team);

/// Returns a copy of the whole table of `shard`, in memory on every rank. Collective.
std::shared_ptr<const LargeTable> copy_of(const Shard& shard, Team& team);

/// Returns where one target's columns are in the rows that `model` stores.
TargetColumns stored_columns(const SavedModel& model, std::size_t target);

/// Deals out the rows that `model` has on rank 0, and checks them against its hash. Collective.
std::unique_ptr<Shard> shard_of(const SavedModel& model, Team& team);

}  // namespace shardgp
