#pragma once

#include "job/job.hpp"
#include "series/recording.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

struct Fit {
  JobResult outcome;
  std::optional<SavedSeries> model;  ///< none if it stopped while loading
};

/// One launch of `series fit`, as `run_job` describes it. `opened` is the recording that the
/// settings name, if the caller already has it.
Fit fit(const OptionMap& settings, Team& team, const Observer& observer,
        Recording* opened = nullptr);

}  // namespace shardgp::series
