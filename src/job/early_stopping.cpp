#include "job/early_stopping.hpp"

namespace shardgp {

void EarlyStopping::observe(Index step, double nlpd, const ModelState& state) {
  checked_step = step;
  ++checks_since;
  if (!std::isfinite(nlpd) || (best_step > 0 && nlpd >= best_nlpd)) return;
  *this = {step, step, nlpd, 0, state};
}

StateDict EarlyStopping::save() const {
  StateDict entries = save_fields(*this);
  entries.nest("best", best.save());
  return entries;
}

EarlyStopping EarlyStopping::load(const StateDict& entries) {
  auto state = load_fields<EarlyStopping>(entries);
  state.best = ModelState::load(entries.part("best"));
  return state;
}

}  // namespace shardgp
