#pragma once

#include "analysis/loaded_model.hpp"
#include "shardgp/model.hpp"

namespace shardgp {

struct Model::Parts : LoadedModel {
  explicit Parts(LoadedModel model);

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

/// Describes the inputs as the public interface does.
std::vector<Column> columns_of_inputs(const std::vector<Input>& inputs);

}  // namespace shardgp
