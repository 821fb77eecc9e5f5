#pragma once

#include "model/saved_model.hpp"
#include "predict/posterior.hpp"
#include "shardgp/model.hpp"

namespace shardgp {

struct Model::Parts {
  explicit Parts(SavedModel model);

  /// Some rows of `x` as a chunk of features, which lasts until this thread's next call. Refuses a
  /// wrong shape or cell.
  const Chunk& encode(const MatrixRef& x, RowRange rows) const;
  /// Of one of `targets`.
  [[nodiscard]] const Posterior& posterior(const Column& target) const;
  [[nodiscard]] TargetColumns placement(const MatrixRef& x) const;

  SavedModel saved;
  std::vector<Posterior> posteriors;
  std::vector<Column> inputs;
  std::vector<Column> targets;
};

}  // namespace shardgp
