#include "engine/variational_state.hpp"

namespace shardgp {
namespace {

StateDict save_optimizers(const VariationalState& state) {
  StateDict entries;
  for (std::size_t k = 0; k < state.natural.size(); ++k) {
    entries.nest(fmt::format("natural/{}", k), save_fields(state.natural[k]));
    entries.nest(fmt::format("q_adam/{}", k), save_fields(state.adam[k]));
  }
  return entries;
}

VariationalState with_optimizers(ModelState model, const StateDict& saved) {
  VariationalState state(std::move(model));
  for (std::size_t k = 0; k < state.natural.size(); ++k) {
    state.natural[k] = load_fields<NaturalGradient>(saved.part(fmt::format("natural/{}", k)));
    state.adam[k] = load_fields<Adam>(saved.part(fmt::format("q_adam/{}", k)));
  }
  return state;
}

}  // namespace

StateDict save_states(const VariationalState& current, const VariationalState& snapshot) {
  StateDict entries;
  entries.nest("now", save_optimizers(current));
  entries.nest("before", save_optimizers(snapshot));
  entries.nest("before/point", snapshot.model.save());
  return entries;
}

std::pair<VariationalState, VariationalState> load_states(ModelState current,
                                                          const StateDict& saved) {
  return {with_optimizers(std::move(current), saved.part("now")),
          with_optimizers(ModelState::load(saved.part("before/point")), saved.part("before"))};
}

}  // namespace shardgp
