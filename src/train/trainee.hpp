#pragma once

#include "train/learner.hpp"
#include "train/training_data.hpp"
#include "train/validation.hpp"

namespace shardgp {

/// What the loop reports after each step of each target.
struct StepRecord {
  std::string target;
  Standing standing;
  double objective = 0;  ///< in the data's units; an estimate from one batch, for svgp
  Figures validation;    ///< on the steps that have them
  double seconds = 0;    ///< of training, over all launches of the run
};

/// What the targets of one run share.
struct Classroom {
  const TrainOptions& options;
  const TrainingData& data;
  const ValidationData* validation;
  Batches& batches;
  Team& team;
  Notify notice;
};

/// One target's model in training: its objective, its learner and its early stopping.
class Trainee {
 public:
  /// Collective.
  Trainee(const Classroom& room, std::size_t target, const Fitted& start);

  /// One step, and the validation that falls on it. Collective; it may throw `Stopped`.
  StepRecord advance();
  [[nodiscard]] Index steps_done() const;
  [[nodiscard]] bool finished() const;

  /// The model as it stands.
  [[nodiscard]] SavedModel::Entry current() const;
  /// The final model, measured on all rows, and the record of it. Collective.
  std::pair<SavedModel::Entry, StepRecord> conclude();

  /// All that a restart needs beside `current()`.
  [[nodiscard]] Blocks save() const;
  void restore(Point point, const Blocks& state);

 private:
  [[nodiscard]] bool is_minibatch() const { return gp_->spec().design.method == "svgp"; }
  [[nodiscard]] bool validation_is_due() const;
  [[nodiscard]] Scores validate(const Point& point) const;
  [[nodiscard]] SavedModel::Entry measure(Point point, Index step, bool polish);

  const Classroom& room_;
  std::size_t target_;
  std::shared_ptr<const Gp> gp_;
  Setting setting_;
  double to_data_units_;  // the log Jacobian of the target's scaling and transform
  std::unique_ptr<Objective> objective_;
  std::unique_ptr<Learner> learner_;
  EarlyStopping stopping_;
};

}  // namespace shardgp
