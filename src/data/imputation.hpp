#pragma once

#include "data/selection.hpp"

namespace shardgp {

/// Finds which inputs have missing values, and sets their `marks_missing` and each number's `fill`.
/// The categories must already have their levels. Collective.
void plan_imputation(Table& table, ColumnSelection& selection, Team& team);

}  // namespace shardgp
