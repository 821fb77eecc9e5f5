#pragma once

#include "job/step_status.hpp"
#include "shardgp/train.hpp"

namespace shardgp {

inline Progress progress_of(const StepRecord& record) {
  const StepStatus& at = record.status;
  return {record.target,
          at.step,
          at.finished ? at.step : at.last_step.value_or(at.earliest_end),
          !at.finished && !at.last_step,
          at.finished,
          record.objective,
          at.is_estimate,
          at.rows,
          record.seconds,
          record.validation};
}

}  // namespace shardgp
