#pragma once

#include "analysis/loaded_model.hpp"
#include "data/shard.hpp"
#include "shardgp/model.hpp"

namespace shardgp {

struct Model::Parts : LoadedModel {
  explicit Parts(SavedModel model, Path path = {}, int threads = 1);

  /// Encodes the given rows of `x` as a chunk of features, which is valid until this thread's next
  /// call. Refuses a wrong shape or a bad cell.
  Chunk& encode(const MatrixRef& x, RowRange range) const;
  /// Returns where `encode` puts the offset and the known noise in its chunk, if `x` has them.
  [[nodiscard]] TargetColumns placement(const MatrixRef& x) const;

  /// Refuses a target index that is out of range.
  void require_target(std::size_t target) const;

  std::vector<Column> input_columns;
  std::vector<Column> target_columns;
};

/// Gives every rank all the training rows of a model that keeps them, so that each can predict and
/// save it without the others. Collective.
void keep_whole_table(SavedModel& model, const Shard& shard, Team& team);

}  // namespace shardgp
