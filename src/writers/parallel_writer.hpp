#pragma once

#include "core/team.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {

/// Distributes `rows` rows among the ranks, `size` at a time. Each rank calls `produce` to get the
/// cells (columns × count) of its rows, and rank 0 writes them in row order. Collective; it may
/// throw `Stopped`.
/// Before each round, all ranks call `prepare` together with their rows, which may be none.
void write_in_rounds(Index rows, Index size, Team& team, TableWriter& writer,
                     const std::function<Matrix(RowRange)>& produce,
                     const std::function<void(RowRange)>& prepare = {});

}  // namespace shardgp
