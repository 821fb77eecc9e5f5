#pragma once

#include "methods/method.hpp"

namespace shardgp {

const std::vector<const Method*>& all_methods();

/// `auto`, and then the name of each method.
Names method_names();

/// Refuses an unknown name, which can only come from a file of a later release.
const Method& find_method(const std::string& name);

/// The `Gp` that a specification and its method call for. `sample` helps some kernels to choose
/// their start.
std::shared_ptr<const Gp> make_gp(Specification spec, const Tile* sample = nullptr);

SavedModel load_model(const StateDict& entries);

inline std::unique_ptr<Predictor> make_predictor(const FittedGp& fitted) {
  return find_method(fitted.gp->spec().design.method).make_predictor(fitted);
}

}  // namespace shardgp
