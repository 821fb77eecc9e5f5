#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// Returns the local scale that best predicts a sample of the training rows, each from all others.
/// It is unused unless it clearly gains. The choice does not depend on the number of ranks.
/// Collective.
LocalScale choose_local_scale(const TargetProblem& problem, const ModelState& state);

}  // namespace shardgp
