#pragma once

#include "job/step_status.hpp"
#include "model/state.hpp"

namespace shardgp {

/// Optimises the model of one target. This interface is all that the job knows of a method.
class Trainer {
 public:
  Trainer() = default;
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  virtual ~Trainer() = default;

  /// Takes one step. If the step is interrupted by `Stopped`, repeating it later gives the same
  /// result as an uninterrupted step. Collective.
  virtual void step() = 0;

  [[nodiscard]] virtual StepStatus status() const = 0;
  [[nodiscard]] virtual const ModelState& state() const = 0;

  /// Returns everything that resuming needs, apart from the model's state.
  [[nodiscard]] virtual StateDict save() const = 0;
  virtual void restore(ModelState state, const StateDict& saved) = 0;
};

}  // namespace shardgp
