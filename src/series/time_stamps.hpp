#pragma once

#include "tables/table.hpp"

namespace shardgp::series {

/// The column that `wanted` names. For "auto" it is one that holds dates or is named like a time,
/// or else a first column that rises; never one of the `channels`. Collective.
std::optional<std::size_t> find_time_column(Table& table, const std::string& wanted,
                                            const Names& channels, Team& team);

/// Samples in a unit of the column, or in a second if it holds dates; 0 for a single row. Refuses
/// stamps that are not evenly spaced. Collective.
double sampling_rate(Table& table, std::size_t column, Team& team);

}  // namespace shardgp::series
