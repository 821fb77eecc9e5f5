#pragma once

#include "options/job_options.hpp"

namespace shardgp {

/// What one rank of a run holds at its peak, in bytes, beside the program itself.
struct MemoryNeed {
  double model = 0;  ///< with the optimisers' state, the work space and the copy for a checkpoint
  double rows = 0;   ///< this rank's training and validation rows, if all are held in memory
  double batches =
      0;  ///< its rows of all steps' batches, which is the most that streaming reads ahead
  const char* remedy = "";  ///< how the model could be made smaller
};

struct MemoryPlan {
  /// What the rows may take: half of `--memory`, or less if the model leaves less. Empty without
  /// that option.
  std::optional<Index> row_bytes;
  double peak = 0;  ///< the expected peak resident memory of the largest rank
};

/// Collective. Refuses a run that does not fit into `--memory`, into `ulimit -v`, or, together with
/// the ranks that share them, into its node or its control group. `loaded` is how many bytes of
/// rows this rank already holds.
MemoryPlan plan_memory(const ResourceOptions& options, const MemoryNeed& need, Team& team,
                       Index loaded = 0);

}  // namespace shardgp
