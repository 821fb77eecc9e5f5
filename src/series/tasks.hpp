#pragma once

#include "job/training_task.hpp"
#include "series/saved_series.hpp"

/// `series impute`, `denoise` and `synthesize`, from their files to their files. They are
/// collective, and may throw `Stopped`.
namespace shardgp::series {

struct Task {
  std::string model;  ///< a run's folder or a model file; `denoise` can do without
  OptionMap fit;      ///< the options that it shares with `series fit`
  std::string out;
  bool refit = true;
};

/// Also writes a page to `report_path`, unless that is empty.
void impute(const Task& task, const std::string& report_path, Team& team, const Observer& observer);
void denoise(const Task& task, Team& team, const Observer& observer);
/// A model without a rate has one sample a second.
void synthesize(const Task& task, double seconds, Team& team, const Observer& observer);

}  // namespace shardgp::series
