#include "job/loop.hpp"

#include <algorithm>

namespace shardgp {
namespace {

constexpr Index early_comparisons = 3;
constexpr Index steps_between_comparisons = 100;

}  // namespace

void Loop::run() {
  checkpointed_at_ = team_.now();
  Index turns = 0;
  while (TrainingTarget* target = furthest_behind()) {
    if (team_.stopping()) throw Stopped();
    hooks_.report(advance(*target));

    const Index step = target->steps_done();
    if (++turns <= early_comparisons || step % steps_between_comparisons == 0)
      align_replicas(*target);

    const TrainingTarget* next = furthest_behind();
    if (next != nullptr && next->steps_done() >= step && checkpoint_is_due(step)) {
      hooks_.checkpoint();
      checkpointed_at_ = team_.now();
    }
  }
}

StepRecord Loop::advance(TrainingTarget& target) {
  if (!target.validation_is_due()) {
    const Profile::Scope scope(team_.profile(), Phase::update);
    target.trainer->step();
    const StepStatus taken = target.trainer->status();
    target.trend.observe(taken.step, taken.value);
  }
  StepStatus status = target.trainer->status();
  status.rows *= target.samples_per_row;
  StepRecord record{target.name, status, status.value + target.log_jacobian, {}};
  if (target.validation && target.validation_is_due()) {
    const Profile::Scope scope(team_.profile(), Phase::other);
    const ModelState& state = target.trainer->state();
    record.validation = target.validation->score(state);
    target.validation->record.observe(status.step, metric(record.validation, "nlpd"), state);
  }
  return record;
}

// Returns the unfinished target with the fewest steps. The targets advance together, so that they
// all use a batch while it is in memory.
TrainingTarget* Loop::furthest_behind() const {
  TrainingTarget* found = nullptr;
  for (TrainingTarget& target : targets_) {
    if (target.finished()) continue;
    if (found == nullptr || target.steps_done() < found->steps_done()) found = &target;
  }
  return found;
}

// Only rank 0 reads the clock. The others learn of its request in the next step's allreduce.
bool Loop::checkpoint_is_due(Index step) {
  if (team_.take_checkpoint_request()) return true;
  if (team_.leads() &&
      team_.now() - checkpointed_at_ >= options_.checkpoint_seconds.value_or(INFINITY)) {
    team_.ask_for_checkpoint();
  }
  return options_.checkpoint_steps && step % *options_.checkpoint_steps == 0;
}

// Ranks on different processors round differently, so their copies of the model can drift apart. If
// they have, every rank takes the state of rank 0.
void Loop::align_replicas(TrainingTarget& target) {
  if (team_.size() == 1 || team_.all_equal(target.trainer->state().checksum())) return;
  const StateDict leaders = team_.from_leader([&] {
    StateDict entries = save_progress(target);
    entries.nest("point", target.trainer->state().save());
    return entries;
  });
  restore_progress(target, ModelState::load(leaders.part("point")), leaders);
  if (team_.ranks_round_differently()) return;
  team_.note_different_rounding();
  hooks_.warn(
      "the ranks round differently, as mixed processors do; their models are realigned with rank "
      "0's as needed");
}

}  // namespace shardgp
