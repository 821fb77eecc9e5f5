#pragma once

#include "optim/variational.hpp"

namespace shardgp {

/// The model's state and the state of q's optimisers, which together make up a snapshot.
struct VariationalState {
  ModelState model;
  std::vector<NaturalGradient> natural;
  std::vector<Adam> adam;

  explicit VariationalState(ModelState start)
      : model(std::move(start)), natural(model.q.size()), adam(model.q.size()) {}
};

/// These two define the form in which every engine saves its current state and its snapshot. The
/// current model is left out, because a checkpoint already has it.
StateDict save_states(const VariationalState& current, const VariationalState& snapshot);
std::pair<VariationalState, VariationalState> load_states(ModelState current,
                                                          const StateDict& saved);

}  // namespace shardgp
