#pragma once

#include "job/training_target.hpp"
#include "methods/method.hpp"

namespace shardgp {

struct FinalModel {
  SavedModel::Entry entry;
  StepRecord record;  ///< The history's last line.
};

/// Measures a target's trained model on all rows, and on the validation rows with `score`, unless
/// that is empty. If an earlier model did better on those, it takes that one instead. Collective.
FinalModel closing_pass(const std::shared_ptr<const Gp>& gp, const TargetProblem& problem,
                        Engine& engine, const TrainingTarget& target,
                        const std::function<Metrics(const FittedGp&)>& score);

}  // namespace shardgp
