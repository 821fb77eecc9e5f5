#pragma once

#include "job/training_target.hpp"
#include "methods/method.hpp"

namespace shardgp {

struct FinalModel {
  SavedModel::Entry entry;
  StepRecord record;  ///< The history's last line.
};

/// Measures a target's trained model on all rows and, unless `score` is empty, on the validation
/// rows. If early stopping holds a model with a better validation NLPD, that model is returned
/// instead. Collective.
FinalModel closing_pass(const std::shared_ptr<const Gp>& gp, const TargetProblem& problem,
                        Engine& engine, const TrainingTarget& target,
                        const std::function<Metrics(const FittedGp&)>& score);

}  // namespace shardgp
