#pragma once

#include "analysis/input_space.hpp"
#include "decisions/goals.hpp"

namespace shardgp {

/// The probability, over the inputs' distributions, that any limit is broken.
struct FailureProbability {
  double value = 0;  ///< its posterior mean
  /// The 95% interval, which covers the surrogate's uncertainty and the error of the integration.
  double lower = 0;
  double upper = 0;
  std::vector<double> of_each_limit = {};
  Index points = 0;           ///< how many points the integration took
  double standard_error = 0;  ///< of the integration alone
  /// The narrower interval that holds if the response is a draw from the model's prior.
  std::array<double, 2> posterior_interval = {};
};

/// Integrates p(x), the posterior probability of failure at x, by quasi-Monte Carlo. The points
/// double until the standard error is 2% of the result, or there are `most_points`.
///
/// The posterior interval comes from `draws` functions of the posterior. A function's failures
/// differ from p(x) only where that is neither 0 nor 1. So the functions are evaluated at a
/// weighted sample of those points, and each one's difference from p is added to the integral.
///
/// A real response is no draw from the prior. The surrogate's errors are then not normal, and often
/// have one sign all along the limit. So the interval that is reported also covers the surfaces
/// that lie three standard deviations above and below the mean. Collective.
FailureProbability failure_probability(const LoadedModel& model, const InputSpace& space,
                                       const std::vector<Limit>& limits, Index most_points,
                                       Index draws, const Context& context, const Notify& progress);

}  // namespace shardgp
