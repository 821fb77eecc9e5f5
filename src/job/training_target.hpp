#pragma once

#include <functional>
#include <memory>
#include "job/early_stopping.hpp"
#include "job/trainer.hpp"

namespace shardgp {

/// How a target is scored on held-out rows while it trains.
struct Validation {
  /// Collective. It is empty if there are no such rows.
  std::function<Metrics(const ModelState&)> score;
  Index interval = 1;  ///< in steps
  Index patience = 0;
  EarlyStopping record = {};
};

/// One target, or one channel of a series, in a running job.
struct TrainingTarget {
  std::string name;
  std::unique_ptr<Trainer> trainer;
  double log_jacobian = 0;    ///< Added to the objective, it gives the data's units.
  Index samples_per_row = 1;  ///< A series draws whole blocks of samples as its rows.
  std::optional<Validation> validation = {};  ///< A series has none.

  /// Whether the last step still lacks its validation, which a stop may have interrupted.
  [[nodiscard]] bool validation_is_due() const;
  /// A step counts only once its validation is done.
  [[nodiscard]] Index steps_done() const;
  [[nodiscard]] bool finished() const;
};

/// A checkpoint's entries under `state/I/`.
StateDict save_progress(const TrainingTarget& target);
void restore_progress(TrainingTarget& target, ModelState state, const StateDict& saved);

}  // namespace shardgp
