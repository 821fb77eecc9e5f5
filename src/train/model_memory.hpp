#pragma once

#include "data/selection.hpp"
#include "job/memory.hpp"

namespace shardgp {

/// What the memory of a run on a table depends on, beside its options and its columns.
struct RunSize {
  Index inducing = 0;  ///< m, or the number of rows of an exact GP
  Index classes = 0;   ///< 0 if there are none, or if they are not known yet
  Index own_rows = 0;  ///< of this rank, validation rows included
  int ranks = 1;
  bool copies_state = false;  ///< this rank writes or reads a checkpoint
};

/// Counts what one rank holds at its peak. docs/scaling.md compares that with measurements.
MemoryNeed memory_need(const TrainOptions& options, const ColumnSelection& selection,
                       const RunSize& size);

}  // namespace shardgp
