#pragma once

#include <optional>

#include "core/matrix.hpp"
#include "core/metrics.hpp"

namespace shardgp {

/// Where training stands.
struct StepStatus {
  Index step = 0;
  double value = 0;  ///< of the objective at the last step, in the model's units
  Index rows = 0;    ///< that the last step passed over, on all ranks
  bool finished = false;
  std::optional<Index> last_step;  ///< if it is known yet
  Index earliest_end = 0;          ///< and otherwise
  bool is_estimate = false;        ///< the value comes from a batch of the rows
};

/// What the loop reports after each step of each target.
struct StepRecord {
  std::string target;
  StepStatus status;
  double objective = 0;  ///< in the data's units; an estimate, where it comes from one batch
  Metrics validation;    ///< on the steps that have them
  double seconds = 0;    ///< of training, over all launches of the run
};

}  // namespace shardgp
