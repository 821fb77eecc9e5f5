#pragma once

#include "job/job_result.hpp"
#include "job/training_task.hpp"
#include "options/job_options.hpp"

namespace shardgp {

/// Runs one launch of a job: it opens the folder, restarts from a checkpoint, trains, and writes
/// the results. The team's `Stop` ends it early. Collective: all ranks return the same result, or
/// throw the same `Error`. `threads` is only recorded.
JobResult run_job(TrainingTask& task, const JobOptions& options, int threads, Team& team,
                  const Observer& observer);

}  // namespace shardgp
