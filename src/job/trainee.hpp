#pragma once

#include "job/step_status.hpp"
#include "metrics/scores.hpp"
#include "model/state.hpp"

namespace shardgp {

/// What the loop reports after each step of each trainee.
struct StepRecord {
  std::string target;
  StepStatus status;
  double objective = 0;  ///< in the data's units; an estimate, where it comes from one batch
  Metrics validation;    ///< on the steps that have them
  double seconds = 0;    ///< of training, over all launches of the run
};

/// One model in training. The loop knows no more of it than this.
class Trainee {
 public:
  Trainee() = default;
  Trainee(const Trainee&) = delete;
  Trainee& operator=(const Trainee&) = delete;
  virtual ~Trainee() = default;

  /// One step. Collective; it may throw `Stopped`.
  virtual StepRecord advance() = 0;
  [[nodiscard]] virtual Index steps_done() const = 0;
  [[nodiscard]] virtual bool finished() const = 0;
  [[nodiscard]] virtual const ModelState& point() const = 0;

  /// All that a restart needs beside the point.
  [[nodiscard]] virtual StateDict save() const = 0;
  virtual void restore(ModelState point, const StateDict& state) = 0;
};

}  // namespace shardgp
