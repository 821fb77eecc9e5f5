#pragma once

#include "api/parts.hpp"
#include "sources/source.hpp"

namespace shardgp {

/// Presents `x`, which is as `Model::predict` takes it, and `y`, which has the targets of `part`,
/// as a table whose columns have the model's names. `y` may have no columns. If `weight_column`
/// names one, it is the last of `x`. Collective.
std::unique_ptr<Source> table_for(const Model& whole, const SavedModel& part, const MatrixRef& x,
                                  const MatrixRef& y, ReadOptions reading, Team& team,
                                  const std::string& weight_column = {});

}  // namespace shardgp
