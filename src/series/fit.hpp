#pragma once

#include "job/job.hpp"
#include "series/options.hpp"
#include "series/recording.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

struct FitResult : JobResult {
  std::optional<SavedSeries> model;  ///< Empty if the job stopped while loading the data.
};

/// Runs one launch of `series fit`, as `run_job` describes it. `opened` is the recording that the
/// options name, if the caller already has it.
FitResult fit(const FitOptions& options, Team& team, const Observer& observer,
              Recording* opened = nullptr);

}  // namespace shardgp::series
