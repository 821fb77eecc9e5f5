#pragma once

#include "core/json.hpp"
#include "job/observer.hpp"
#include "job/training_target.hpp"
#include "options/option.hpp"

namespace shardgp {

/// The models that a job trains, together with their data, which is a table or a series. The job
/// calls `adopt`, `prepare` and `conclude` in that order. All three are collective, and may throw
/// `Stopped`.
class TrainingTask {
 public:
  TrainingTask() = default;
  TrainingTask(const TrainingTask&) = delete;
  TrainingTask& operator=(const TrainingTask&) = delete;
  virtual ~TrainingTask() = default;

  /// Adds the options of `checkpoint` to the user's. The checkpoint is empty for a new run.
  virtual void adopt(const StateDict& checkpoint) = 0;

  /// Loads the data, and makes a trainer for each target. If the checkpoint has a model, the
  /// trainers start from it.
  virtual std::span<TrainingTarget> prepare() = 0;

  /// Makes the final model. `report` receives any further lines of the history.
  virtual void conclude(const std::function<void(StepRecord)>& report) = 0;

  [[nodiscard]] virtual const OptionTable& option_table() const = 0;
  /// Returns the user's options, with whatever `adopt` and `prepare` have decided so far.
  [[nodiscard]] virtual const OptionMap& option_values() const = 0;
  /// Returns the value of `--steps`, or nothing if it is `auto`.
  [[nodiscard]] virtual std::optional<Index> step_limit() const = 0;

  /// Returns the hashes that a checkpoint stores under `data/`. On resuming, `prepare` uses them to
  /// check that the data has not changed.
  [[nodiscard]] virtual StateDict fingerprints() const = 0;
  /// Returns the entries of the model file. It may be called only after `prepare`, and on rank 0.
  /// Whatever the other ranks hold is read through `ask`, which runs `answer` on all ranks.
  [[nodiscard]] virtual StateDict model(const Team::Errand& ask) const = 0;
  [[nodiscard]] virtual std::string answer(const std::string& /*request*/) const { return {}; }
  /// Returns the task's fields of summary.json. It may be called at any time.
  [[nodiscard]] virtual Json describe() const = 0;

  /// Returns the largest expected peak memory of any rank in bytes, or 0 before that is known.
  [[nodiscard]] virtual double memory_estimate() const = 0;
  /// Returns the names of the validation metrics that get a column in the history.
  [[nodiscard]] virtual Names validation_columns() const { return {}; }
};

}  // namespace shardgp
