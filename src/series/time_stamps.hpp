#pragma once

#include "tables/table.hpp"

namespace shardgp::series {

/// Returns the column that `wanted` names, if any. For "auto" it is a column that holds dates or is
/// named like a time, or else the first column if its values rise. "auto" never chooses one of the
/// `channels`. Collective.
std::optional<std::size_t> find_time_column(Table& table, const std::string& wanted,
                                            const Names& channels, Team& team);

/// Returns the number of samples per unit of the column, or per second if it holds dates. Returns 0
/// for a single row. Refuses stamps that are not evenly spaced. Collective.
double sampling_rate(Table& table, std::size_t column, Team& team);

}  // namespace shardgp::series
