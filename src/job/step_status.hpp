#pragma once

#include <optional>

#include "core/matrix.hpp"
#include "core/metrics.hpp"

namespace shardgp {

/// A trainer's progress after its latest step.
struct StepStatus {
  Index step = 0;
  double value = 0;  ///< The objective at the latest step, in the model's scaled units.
  Index rows = 0;    ///< The rows that the latest step processed, summed over the ranks.
  bool finished = false;
  std::optional<Index> last_step;  ///< The step at which training will end, if that is known yet.
  Index earliest_end = 0;          ///< Until then, the earliest step at which it can end.
  bool is_estimate = false;        ///< True if `value` is estimated from a minibatch.
  std::optional<bool> converged = {};  ///< Empty if the trainer cannot tell.
};

/// What the loop reports after each step of each target.
struct StepRecord {
  std::string target;
  StepStatus status;
  double objective = 0;  ///< In the data's units. It is an estimate if it comes from a minibatch.
  Metrics validation;    ///< The validation scores. It is empty on steps without validation.
  double seconds = 0;    ///< The training time so far, summed over all launches of the run.
};

}  // namespace shardgp
