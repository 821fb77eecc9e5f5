#pragma once

#include "data/training_data.hpp"
#include "job/trainee.hpp"
#include "model/fitted_gp.hpp"
#include "train/validation.hpp"
#include "trainers/learner.hpp"

namespace shardgp {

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
class TableTrainee final : public Trainee {
 public:
  /// Collective.
  TableTrainee(const Classroom& room, std::size_t target, const FittedGp& start);

  /// One step, and the validation that falls on it.
  StepRecord advance() override;
  [[nodiscard]] Index steps_done() const override;
  [[nodiscard]] bool finished() const override;
  [[nodiscard]] const ModelState& point() const override { return learner_->point(); }
  [[nodiscard]] StateDict save() const override;
  void restore(ModelState point, const StateDict& state) override;

  /// The model as it stands.
  [[nodiscard]] SavedModel::Entry current() const;
  /// The final model, measured on all rows, and the record of it. Collective.
  std::pair<SavedModel::Entry, StepRecord> conclude();

 private:
  [[nodiscard]] bool is_minibatch() const { return gp_->spec().design.takes_batches(); }
  [[nodiscard]] bool validation_is_due() const;
  [[nodiscard]] Metrics validate(const ModelState& point, ScoreSet score_set) const;
  [[nodiscard]] SavedModel::Entry measure(ModelState point, Index step, bool polish);

  const Classroom& room_;
  std::size_t target_;
  std::shared_ptr<const Gp> gp_;
  TargetColumns columns_;
  Context context_;
  double to_data_units_;  // the log Jacobian of the target's scaling and transform
  std::unique_ptr<Objective> objective_;
  std::unique_ptr<Learner> learner_;
  EarlyStopping stopping_;
};

}  // namespace shardgp
