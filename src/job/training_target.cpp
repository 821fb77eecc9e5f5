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

bool TrainingTarget::finished() const {
  const bool out_of_patience = validation && validation->patience > 0 &&
                               validation->record.checks_since >= validation->patience;
  return !validation_is_due() && (trainer->status().finished || out_of_patience);
}

StateDict save_progress(const TrainingTarget& target) {
  if (!target.validation) return target.trainer->save();
  StateDict entries;
  entries.nest("learner", target.trainer->save());
  entries.nest("early_stopping", target.validation->record.save());
  return entries;
}

void restore_progress(TrainingTarget& target, ModelState state, const StateDict& saved) {
  target.trainer->restore(std::move(state), target.validation ? saved.part("learner") : saved);
  if (target.validation)
    target.validation->record = EarlyStopping::load(saved.part("early_stopping"));
}

}  // namespace shardgp
