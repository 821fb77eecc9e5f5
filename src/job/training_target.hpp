#pragma once

#include <functional>
#include <memory>
#include "job/early_stopping.hpp"
#include "job/trainer.hpp"
#include "job/trend.hpp"

namespace shardgp {

/// How a target is scored on held-out rows while it trains.
struct Validation {
  /// Scores a model on the held-out rows, and is empty if there are none. Collective.
  std::function<Metrics(const ModelState&)> score;
  Index interval = 1;  ///< in steps
  Index patience = 0;
  EarlyStopping record = {};
};

/// One target, or one channel of a series, in a running job.
struct TrainingTarget {
  std::string name;
  std::unique_ptr<Trainer> trainer;
  double log_jacobian = 0;  ///< Adding this to the objective converts it to the data's units.
  /// For a series, each row of a batch is a block of this many samples.
  Index samples_per_row = 1;
  std::optional<Validation> validation = {};  ///< A series has none.
  Trend trend = {};

  /// Returns whether the latest step has yet to be validated. A stop may have interrupted that.
  [[nodiscard]] bool validation_is_due() const;
  /// Returns the number of complete steps. A step is complete once any validation of it is done.
  [[nodiscard]] Index steps_done() const;
  [[nodiscard]] bool finished() const;
  [[nodiscard]] bool is_out_of_patience() const;
  /// Returns whether more steps on these `rows` are unlikely to give a better model.
  [[nodiscard]] bool has_converged(double rows) const;
};

/// Returns the state of the trainer, the trend and early stopping, which a checkpoint stores under
/// `state/I/` for target I.
StateDict save_progress(const TrainingTarget& target);
void restore_progress(TrainingTarget& target, ModelState state, const StateDict& saved);

}  // namespace shardgp
