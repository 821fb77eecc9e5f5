#pragma once

#include "train/options.hpp"

namespace shardgp {

/// Collective. Refuses a run whose models and shard cannot fit into a rank's memory: the least of
/// `--memory`, the process's limits, and its share of what its node and its control group have.
void require_memory(const TrainOptions& options, Index inducing, Index latents, Index targets,
                    Index shard_cells, Team& team);

}  // namespace shardgp
