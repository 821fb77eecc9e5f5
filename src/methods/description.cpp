#include "methods/description.hpp"

#include <algorithm>
#include "methods/catalogue.hpp"
#include "methods/verdict.hpp"

namespace shardgp {
namespace {

// Says which feature each element of a hyperparameter belongs to, and which features a kernel
// ignores. A feature is ignored if its lengthscale is so long that, over one standard deviation, it
// changes the function by less than a thousandth of the target's standard deviation.
void describe_features(const FittedGp& fitted, Json& json) {
  using Role = Parameters::Role;
  const Gp& gp = *fitted.gp;
  const Features& features = gp.spec().features;
  const Vector values = gp.parameters().constrain(fitted.state.theta);
  double signal = 1;
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    if (entry.role == Role::variance)
      signal = std::max(signal, values[entry.slice.offset] / gp.spec().target.variance);
  }
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    const bool reads_features = !gp.is_deep() || entry.name.starts_with("kernel.layer1.");
    if (!entry.is_per_feature() || !reads_features) continue;
    for (Index k = 0; k < entry.slice.size; ++k) {
      const Index c = entry.features[k];
      json["features_of"][entry.name].push_back(features.names[c]);
      if (entry.role == Role::lengthscale &&
          entry.slice.of(values)[k] > 1000 * std::sqrt(signal) * features.spread[c])
        json["ignored_by"][entry.name].push_back(features.names[c]);
    }
  }
  for (Index c = 0; c < features.knee.size(); ++c) {
    if (!features.is_transformed(c)) continue;
    json["input_transforms"][features.names[c]] = {{"origin", features.origin[c]},
                                                   {"knee", features.knee[c]}};
  }
}

void describe_findings(const Findings& findings, Json& json) {
  constexpr std::string_view fit = "fit_";
  for (const auto& [name, value] : findings) {
    if (name.find('/') != std::string::npos) continue;  // it belongs to one of several targets
    Json& field = name.starts_with(fit) ? json["fit"][name.substr(fit.size())] : json[name];
    field = value;
    if (name == "converged" || name == "fit_leaves_one_out") field = value != 0;
    if (name == "fit_rows") field = static_cast<Index>(value);
  }
}

Json describe_entry(const SavedModel::Entry& entry) {
  const auto& [gp, state, rows] = entry.fitted;
  const Target& target = gp->spec().target;
  Json json = {{"steps", entry.steps}, {"objective", nullptr}, {"jitter", state.jitter}};
  if (state.neighbours > 0)
    json.update(
        {{"kernel", gp->spec().design.kernel}, {"prediction_neighbours", state.neighbours}});
  if (const LocalScale& scale = state.local_scale; scale.is_used())
    json["local_scale"] = {{"floor", scale.floor}, {"slope", scale.slope}, {"reach", scale.reach}};
  if (state.paths > 0) json["prediction_paths"] = state.paths;
  if (target.log) json["transform"] = "log";
  if (!target.labels.empty()) json["classes"] = target.labels;
  for (const auto& [name, value] : gp->hyperparameters(state)) {
    const bool per_feature = name.ends_with("lengthscale") || name.ends_with("slope") ||
                             name.ends_with("period") || name == "mixing" ||
                             name.ends_with("frequency");
    if (gp->mixing() != nullptr && !name.starts_with("kernel")) continue;  // the targets have those
    json["hyperparameters"][name] = value.size() == 1 && !per_feature
                                        ? Json(value[0])
                                        : Json(std::vector(value.begin(), value.end()));
  }
  describe_features(entry.fitted, json);
  describe_findings(entry.findings, json);
  return json;
}

Json describe(const SavedModel& model, std::size_t index) {
  const SavedModel::Entry& entry = model.targets[index];
  Json json = describe_entry(entry);
  if (entry.spec().target.rows < model.rows) json["rows"] = entry.spec().target.rows;
  if (const std::string advice = advice_on_inducing_points(model, index); !advice.empty())
    json["advice"] = advice;
  if (const std::string advice = advice_on_neighbours(entry); !advice.empty())
    json["neighbours_advice"] = advice;
  json["warnings"] = Json::array();
  for (const Concern& concern : concerns_about(model, index))
    json["warnings"].push_back(concern.text);
  return json;
}

}  // namespace

Json describe(const SavedModel& model) {
  const Design& design = model.spec().design;
  Json json = {{"method", design.method}};
  const Method& method = find_method(design.method);
  if (method.traits.has_tight_bound && design.objective == "elbo") json["bound"] = design.bound;
  if (design.objective != "elbo") json["trained_on"] = design.objective;
  method.describe(model.spec(), json);
  if (model.is_correlated()) json.update({{"outputs", "correlated"}, {"latents", design.latents}});
  json.update({{"kernel", design.kernel},
               {"likelihood", design.likelihood},
               {"mean", design.mean},
               {"inducing", design.inducing},
               {"rows", model.rows},
               {"features", model.spec().features.names}});
  for (const Input& input : model.inputs) {
    if (input.is_category()) json["categories"][input.column] = input.levels;
    if (input.kind == Input::Kind::date) json["dates"].push_back(input.column);
    if (input.marks_missing) json["imputed"].push_back(input.column);
  }
  if (const Names sphere = sphere_of(model.inputs); !sphere.empty()) json["sphere"] = sphere;
  if (!model.usage.weight_column.empty()) json["weights"] = model.usage.weight_column;
  if (const std::string& offset = model.spec().target.offset_column; !offset.empty())
    json["offset"] = offset;
  if (model.usage.dropped > 0) json["dropped_rows"] = model.usage.dropped;
  if (model.usage.held_out > 0)
    json["held_out_rows"] = model.usage.table_rows - model.usage.dropped - model.rows;
  Index steps = 0;
  double objective = 0;
  for (const SavedModel::Entry& entry : model.gps()) {
    steps = std::max(steps, entry.steps);
    objective += entry.finding("objective");
  }
  json.update({{"steps", steps}, {"objective", objective}});
  if (model.basis) json["left_out_share"] = model.basis->left_out_share();
  for (const SavedModel::Entry& entry : model.latents)
    json["latent_functions"][model.basis ? entry.spec().target.name : "all"] =
        describe_entry(entry);
  for (std::size_t t = 0; t < model.targets.size(); ++t)
    json["targets"][model.spec(t).target.name] = describe(model, t);
  return json;
}

}  // namespace shardgp
