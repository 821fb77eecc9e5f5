#pragma once

#include "job/step_status.hpp"
#include "model/state.hpp"

namespace shardgp {

/// An optimiser at work on the model of one target. The job knows nothing else about a method.
class Trainer {
 public:
  Trainer() = default;
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  virtual ~Trainer() = default;

  /// Takes one step. Collective. If it throws `Stopped`, taking the step later gives the same
  /// result.
  virtual void step() = 0;

  [[nodiscard]] virtual StepStatus status() const = 0;
  [[nodiscard]] virtual const ModelState& state() const = 0;

  /// Everything that a restart needs besides the model's state.
  [[nodiscard]] virtual StateDict save() const = 0;
  virtual void restore(ModelState state, const StateDict& saved) = 0;
};

}  // namespace shardgp
