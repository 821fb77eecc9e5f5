#pragma once

#include <optional>

#include "core/matrix.hpp"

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

}  // namespace shardgp
