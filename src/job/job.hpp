#pragma once

#include "job/job_result.hpp"
#include "job/training_task.hpp"

namespace shardgp {

/// One launch of a job: its folder, checkpoints, restart and loop. Without `out` among the course's
/// options, nothing is written. Collective: all ranks return the same outcome or throw the same
/// `Error`. The team's `Stop` ends it early.
JobResult run_job(TrainingTask& task, Team& team, const Observer& observer);

}  // namespace shardgp
