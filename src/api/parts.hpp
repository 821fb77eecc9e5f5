#pragma once

#include "analysis/loaded_model.hpp"
#include "shardgp/model.hpp"

namespace shardgp {

struct Model::Parts : LoadedModel {
  explicit Parts(SavedModel model, Path path = {});

  /// Some rows of `x` as a chunk of features, which is valid until this thread's next call. Refuses
  /// a wrong shape or a bad cell.
  const Chunk& encode(const MatrixRef& x, RowRange range) const;
  /// Where that chunk has the known noise, if `x` has it.
  [[nodiscard]] TargetColumns placement(const MatrixRef& x) const;

  /// Refuses a number that is past the last target.
  void require_target(std::size_t target) const;

  std::vector<Column> input_columns;
  std::vector<Column> target_columns;
};

}  // namespace shardgp
