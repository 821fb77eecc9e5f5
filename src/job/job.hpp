#pragma once

#include "job/job_result.hpp"
#include "job/training_task.hpp"
#include "options/job_options.hpp"

namespace shardgp {

/// Runs one launch of a job: it opens the folder, resumes from any checkpoint, trains, and writes
/// the results. A stop request to the team ends it early. `threads` is only recorded in the result.
/// Collective: all ranks return the same result, or throw the same `Error`.
JobResult run_job(TrainingTask& task, const JobOptions& options, int threads, Team& team,
                  const Observer& observer);

}  // namespace shardgp
