#pragma once

#include "methods/method.hpp"
#include "predict/latent_functions.hpp"

namespace shardgp {

const std::vector<const Method*>& all_methods();

/// Returns `auto`, followed by the name of each method.
Names method_names();

/// Returns the options with any American spelling of a method's name replaced.
OptionMap with_usual_spelling(OptionMap given);

/// Returns the method called `name`. Refuses an unknown name, which can only come from a file that
/// a later release wrote.
const Method& find_method(const std::string& name);

/// Returns the method that trains a GP of this design, whose method must not be `auto`.
const Method& find_method(const Design& design);

/// Builds the `Gp` for a specification, with the approximation that its method uses. Some kernels
/// choose their starting values from the rows in `sample`.
std::shared_ptr<const Gp> make_gp(Specification spec, const Tile* sample = nullptr);

SavedModel load_model(const StateDict& entries);

inline std::unique_ptr<Predictor> make_predictor(const FittedGp& fitted,
                                                 const Cores& cores = Cores(),
                                                 const Device& device = cpu_device()) {
  return device.make_predictor(fitted, [fitted, cores] {
    return find_method(fitted.gp->spec().design).make_predictor(fitted, cores);
  });
}

struct ModelPredictors {
  std::vector<std::shared_ptr<const Predictor>> predictors;  ///< one for each target
  std::shared_ptr<const LatentFunctions> latent_functions;   ///< null for independent targets
};

ModelPredictors make_predictors(const SavedModel& model, const Cores& cores = Cores(),
                                const Device& device = cpu_device());

}  // namespace shardgp
