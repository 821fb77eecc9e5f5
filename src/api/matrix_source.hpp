#pragma once

#include "core/team.hpp"
#include "shardgp/model.hpp"
#include "tables/source.hpp"

namespace shardgp {

/// The table that all ranks' matrices make together, in the order of the ranks. They must outlive
/// it. Collective: refuses shapes and columns that do not fit, on all ranks.
std::unique_ptr<Source> matrix_source(const MatrixRef& x, const MatrixRef& y,
                                      std::vector<Column> columns, const ReadOptions& reading,
                                      Team& team, Names& targets);

}  // namespace shardgp
