#pragma once

#include "data/options.hpp"
#include "methods/options.hpp"
#include "model/saved_model.hpp"
#include "options/job_options.hpp"

namespace shardgp {

struct ValidationOptions {
  std::string file;
  Index patience = 0;
};

/// The options of `train`, parsed and checked. Each component of training receives only its own
/// part.
struct TrainOptions {
  OptionMap given;  ///< The options as text, which config.ini and the checkpoints store.
  DataOptions data;
  ModelOptions model;
  ValidationOptions validation;
  ResourceOptions resources;
  JobOptions job;
  std::uint64_t seed = 0;
  std::string ranking = {};  ///< For the winner of `--method best`: the JSON for summary.json.

  [[nodiscard]] bool validates() const { return data.holdout || !validation.file.empty(); }
};

const OptionTable& train_options();

/// Parses the options, and checks each value by itself. Options that are not given take their
/// defaults.
TrainOptions read_train_options(const OptionMap& as_given);

/// Refuses options that make no sense together.
void check_combination(const TrainOptions& options);

/// Adds the options that a run inherits from the model of `--init-from`. Refuses a different
/// kernel, likelihood, mean or transform.
OptionMap inherit_options(OptionMap given, const SavedModel& earlier);

}  // namespace shardgp
