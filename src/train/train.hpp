#pragma once

#include "engine/device.hpp"
#include "job/job.hpp"
#include "sources/source.hpp"
#include "train/options.hpp"

namespace shardgp {

struct TrainingResult : JobResult {
  std::optional<SavedModel> model;  ///< Empty if the job was stopped while loading.
};

/// Runs one launch of a training job. The table is `source` or, if that is null, the files that the
/// options name. Collective.
TrainingResult train_on_table(const TrainOptions& options, Team& team, const Observer& observer,
                              std::unique_ptr<Source> source = nullptr,
                              const Device& device = cpu_device());

}  // namespace shardgp
