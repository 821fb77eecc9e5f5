#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// Measures how well a trained model fits a sample of its training rows. Collective.
///
/// The findings are `fit_rows` and `fit_leaves_one_out`, which is 1 if each row was predicted from
/// the others. There are also `fit_msll`, and `fit_accuracy` for a classifier. A numeric target
/// has `fit_rmse`, `fit_r2` and `fit_pattern`, the share of the errors' variance that the inputs
/// could still explain. For a GP of several targets, each one's findings are under `targetN/`.
Findings check_fit(const FittedGp& fitted, const TargetProblem& problem);

}  // namespace shardgp
