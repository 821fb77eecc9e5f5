#include "job/training_target.hpp"

namespace shardgp {

bool TrainingTarget::validation_is_due() const {
  const Index step = trainer->status().step;
  return validation && validation->score && step % validation->interval == 0 &&
         step > validation->record.checked_step;
}

Index TrainingTarget::steps_done() const {
  return trainer->status().step - (validation_is_due() ? 1 : 0);
}

bool TrainingTarget::is_out_of_patience() const {
  return validation && validation->patience > 0 &&
         validation->record.checks_since >= validation->patience;
}

bool TrainingTarget::finished() const {
  return !validation_is_due() && (trainer->status().finished || is_out_of_patience());
}

bool TrainingTarget::has_converged(double rows) const {
  return is_out_of_patience() || trainer->status().converged.value_or(!trend.is_rising(rows));
}

StateDict save_progress(const TrainingTarget& target) {
  if (!target.validation) return target.trainer->save();
  StateDict entries;
  entries.nest("learner", target.trainer->save());
  entries.nest("early_stopping", target.validation->record.save());
  entries.nest("trend", save_fields(target.trend));
  return entries;
}

void restore_progress(TrainingTarget& target, ModelState state, const StateDict& saved) {
  target.trainer->restore(std::move(state), target.validation ? saved.part("learner") : saved);
  // A checkpoint of format 1 has no trend, so the record starts where the run resumes.
  if (saved.has("trend/width")) target.trend = load_fields<Trend>(saved.part("trend"));
  if (target.validation)
    target.validation->record = EarlyStopping::load(saved.part("early_stopping"));
}

}  // namespace shardgp
