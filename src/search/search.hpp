#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// Where the search found that one target's training should start.
struct FoundStart {
  Features features;  ///< With any transforms of the inputs.
  /// The hyperparameters by name, in the model's units. It is empty if the defaults are as good.
  StateDict values = {};
  /// The noise variance as a share of the target's variance, or NaN if there was no search.
  double noise_share = NAN;
};

/// Tries several starting points, and transforms of inputs with heavy tails, with an exact GP on a
/// few hundred rows of the request's sample. The ranks share the starting points among them, and
/// the result does not depend on their number. Collective.
FoundStart search_for_start(const StartRequest& request);

}  // namespace shardgp
