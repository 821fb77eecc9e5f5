#pragma once

#include "job/observer.hpp"
#include "shardgp/analysis.hpp"
#include "train/options.hpp"

namespace shardgp {

/// Returns the options of `cross-validate`: its own, and those of `train` that define a model.
const OptionTable& cross_validation_options();

struct CrossValidation {
  Evaluation evaluation;
  std::vector<Target> targets;
  Index folds = 0;
  bool is_refitted = false;  ///< Whether the hyperparameters were fitted anew for each fold.
  std::string method;        ///< Sentences that say how the rows were predicted.
};

/// Predicts each row of a table with a model that was not fitted to it, and scores those
/// predictions. All ranks train each model together. Collective.
CrossValidation cross_validate(const OptionMap& given, Team& team, const Observer& observer);

}  // namespace shardgp
