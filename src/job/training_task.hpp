#pragma once

#include <nlohmann/json_fwd.hpp>

#include "job/trainee.hpp"
#include "options/options.hpp"

namespace shardgp {

/// How training talks to its user. These are called on every rank.
struct Observer {
  Notify notice = [](const std::string&) {};
  Notify warn = [](const std::string&) {};
  std::function<void(const StepRecord&)> progress = [](const StepRecord&) {};
};

/// What a job trains, and on which data. The job calls `settle`, `prepare` and `conclude` in turn;
/// they are collective, and may throw `Stopped`.
class TrainingTask {
 public:
  TrainingTask() = default;
  TrainingTask(const TrainingTask&) = delete;
  TrainingTask& operator=(const TrainingTask&) = delete;
  virtual ~TrainingTask() = default;

  /// As far as they are settled.
  [[nodiscard]] virtual const TrainOptions& options() const = 0;
  /// The files that it reads, which the job must not replace.
  [[nodiscard]] virtual Names inputs() const = 0;

  /// Joins the user's options with those of `checkpoint`, which is empty for a new run.
  virtual void settle(const StateDict& checkpoint) = 0;
  /// Loads the data, and makes the trainees: at the checkpoint's points, if it has any.
  virtual std::vector<Trainee*> prepare() = 0;
  /// Makes the final model. `report` takes any further lines of the history.
  virtual void conclude(const std::function<void(StepRecord)>& report) = 0;

  /// The text of config.ini.
  [[nodiscard]] virtual std::string config() const = 0;
  /// What a checkpoint needs in order to repeat `settle` and `prepare`.
  [[nodiscard]] virtual StateDict save() const = 0;
  /// The entries of the model file, after `prepare`.
  [[nodiscard]] virtual StateDict model() const = 0;
  /// Its fields of summary.json, at any stage.
  [[nodiscard]] virtual nlohmann::ordered_json describe() const = 0;
  /// The expected peak memory of the largest rank in bytes, or 0 before it is known.
  [[nodiscard]] virtual double memory_estimate() const = 0;
  /// The held-out figures that the history has columns for.
  [[nodiscard]] virtual Names validation_columns() const { return {}; }
};

}  // namespace shardgp
