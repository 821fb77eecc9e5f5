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
  while (Trainee* trainee = furthest_behind()) {
    if (team_.stopping()) throw Stopped();
    hooks_.report(trainee->advance());

    const Index step = trainee->steps_done();
    if (++turns <= early_comparisons || step % steps_between_comparisons == 0)
      align_replicas(*trainee);

    const Trainee* next = furthest_behind();
    if (next != nullptr && next->steps_done() >= step && checkpoint_is_due(step)) {
      hooks_.checkpoint();
      checkpointed_at_ = team_.now();
    }
  }
}

// The targets keep in step, so that they use the same batches while those are at hand.
Trainee* Loop::furthest_behind() const {
  Trainee* found = nullptr;
  for (Trainee* trainee : trainees_) {
    if (trainee->finished()) continue;
    if (found == nullptr || trainee->steps_done() < found->steps_done()) found = trainee;
  }
  return found;
}

// Only rank 0 reads the clock. The others hear of it in the next step's allreduce.
bool Loop::checkpoint_is_due(Index step) {
  if (team_.take_checkpoint_request()) return true;
  if (team_.leads() &&
      team_.now() - checkpointed_at_ >= options_.checkpoint_seconds.value_or(INFINITY)) {
    team_.ask_for_checkpoint();
  }
  return options_.checkpoint_steps && step % *options_.checkpoint_steps == 0;
}

// Ranks with different processors round differently, and their copies of the model drift apart.
void Loop::align_replicas(Trainee& trainee) {
  if (team_.size() == 1 || team_.all_equal(trainee.point().checksum())) return;
  const StateDict leaders = team_.from_leader([&] {
    StateDict entries = trainee.save();
    entries.nest("point", trainee.point().save());
    return entries;
  });
  trainee.restore(ModelState::load(leaders.part("point")), leaders);
  if (team_.is_mixed()) return;
  team_.mark_as_mixed();
  hooks_.warn(
      "the ranks round differently, as mixed processors do; their models are realigned with rank "
      "0's as needed");
}

}  // namespace shardgp
