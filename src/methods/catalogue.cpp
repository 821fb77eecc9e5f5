#include "methods/catalogue.hpp"
#include "methods/collapsed.hpp"
#include "methods/deep.hpp"
#include "methods/exact.hpp"
#include "methods/mixed.hpp"
#include "methods/neighbours.hpp"
#include "methods/svgp.hpp"

namespace shardgp {

const std::vector<const Method*>& all_methods() {
  static const std::vector<const Method*> table = {
      &svgp_method(), &sgpr_method(),  &fitc_method(), &dtc_method(),
      &pep_method(),  &exact_method(), &deep_method(), &neighbours_method()};
  return table;
}

Names method_names() {
  Names names = {"auto"};
  for (const Method* method : all_methods()) names.push_back(method->traits.name);
  return names;
}

OptionMap with_usual_spelling(OptionMap given) {
  if (!given.contains("method")) return given;
  Names methods = split_list(lowercase(given["method"]));
  if (std::ranges::count(methods, "neighbors") == 0) return given;
  std::ranges::replace(methods, "neighbors", neighbours_method().traits.name);
  given["method"] = join_list(methods);
  return given;
}

const Method& find_method(const std::string& name) {
  for (const Method* method : all_methods()) {
    if (method->traits.name == name) return *method;
  }
  fail(Fault::data, "the model uses the method {}, which this release lacks; upgrade ShardGP",
       shown(name));
}

const Method& find_method(const Design& design) {
  return design.latents > 0 ? mixed_method(design.method) : find_method(design.method);
}

std::shared_ptr<const Gp> make_gp(Specification spec, const Tile* sample) {
  const Approximation approximation = find_method(spec.design.method).approximation(spec.design);
  return std::make_shared<const Gp>(std::move(spec), approximation, sample);
}

SavedModel load_model(const StateDict& entries) { return SavedModel::load(entries, make_gp); }

ModelPredictors make_predictors(const SavedModel& model, const Cores& cores, const Device& device) {
  ModelPredictors made;
  const FittedGp& first = model.gps()[0].fitted;
  if (first.gp->mixing() != nullptr) {
    made.latent_functions = joint_latents(first, cores);
  } else {
    for (const SavedModel::Entry& entry : model.gps())
      made.predictors.push_back(make_predictor(entry.fitted, cores, device));
    if (!model.basis) return made;
    made.latent_functions = independent_latents(std::exchange(made.predictors, {}));
  }
  for (const SavedModel::Entry& entry : model.targets)
    made.predictors.push_back(mixed_predictor(entry.fitted, made.latent_functions));
  return made;
}

}  // namespace shardgp
