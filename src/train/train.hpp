#pragma once

#include "data/training_data.hpp"
#include "engine/device.hpp"
#include "job/job.hpp"
#include "sources/source.hpp"
#include "train/options.hpp"

namespace shardgp {

struct TrainingResult : JobResult {
  std::optional<SavedModel> model;     ///< Empty if the job was stopped while loading.
  std::shared_ptr<const Shard> shard;  ///< This rank's training rows, if the model keeps them.
};

/// Runs one launch of a training job. The table is `source` or, if that is null, the files that the
/// options name. Likewise the device is `device`, or that of the options. Collective.
TrainingResult train_on_table(const TrainOptions& options, Team& team, const Observer& observer,
                              std::unique_ptr<Source> source = nullptr,
                              std::shared_ptr<const Device> device = nullptr);

struct ModelWithData {
  SavedModel model;
  TrainingData data;
};

/// Trains a model to the end, and returns it with the rows that were loaded for it. Throws
/// `Stopped` at a request to stop. Collective.
ModelWithData train_and_keep_data(const TrainOptions& options, Team& team,
                                  const Observer& observer);

}  // namespace shardgp
