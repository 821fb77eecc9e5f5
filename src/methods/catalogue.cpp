#include "methods/catalogue.hpp"
#include "methods/collapsed.hpp"
#include "methods/deep.hpp"
#include "methods/exact.hpp"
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

std::shared_ptr<const Gp> make_gp(Specification spec, const Tile* sample) {
  const Approximation approximation = find_method(spec.design.method).approximation(spec.design);
  return std::make_shared<const Gp>(std::move(spec), approximation, sample);
}

SavedModel load_model(const StateDict& entries) { return SavedModel::load(entries, make_gp); }

}  // namespace shardgp
