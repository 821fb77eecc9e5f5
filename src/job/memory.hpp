#pragma once

#include "options/job_options.hpp"

namespace shardgp {

/// The peak memory that one rank needs, in bytes, not counting the program itself.
struct MemoryNeed {
  /// The model, with the optimisers' state, the work space and the copy for a checkpoint.
  double model = 0;
  double rows = 0;  ///< This rank's training and validation rows, if all are held in memory.
  /// This rank's rows in the batches of all steps together. Streaming never reads further ahead.
  double batches = 0;
  const char* remedy = "";  ///< Advice on how to make the model smaller, for error messages.
};

struct MemoryPlan {
  /// The bytes that the rows may take: half of `--memory`, or less if the model needs more than the
  /// other half. It is empty without `--memory`.
  std::optional<Index> row_bytes;
  double peak = 0;  ///< The largest expected peak resident memory of any rank, in bytes.
};

/// Divides a rank's memory between the model and the rows. Refuses a run that exceeds `--memory` or
/// `ulimit -v`, or whose ranks together exceed the node or control group that they share. `loaded`
/// is how many bytes of rows this rank already holds. Collective.
MemoryPlan plan_memory(const ResourceOptions& options, const MemoryNeed& need, Team& team,
                       Index loaded = 0);

}  // namespace shardgp
