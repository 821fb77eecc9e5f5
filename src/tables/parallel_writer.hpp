#pragma once

#include "core/team.hpp"
#include "tables/table_writer.hpp"

namespace shardgp {

/// Deals `rows` rows out to the ranks, `size` at a time, and has rank 0 write what `produce`
/// makes of them (columns × count) in their order. Collective; it may throw `Stopped`.
void write_in_rounds(Index rows, Index size, Team& team, TableWriter& writer,
                     const std::function<Matrix(RowRange)>& produce);

}  // namespace shardgp
