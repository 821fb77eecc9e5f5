#include "methods/description.hpp"

#include <algorithm>
#include "methods/catalogue.hpp"

namespace shardgp {
namespace {

// Returns a sentence on whether more inducing points would help. It is judged by the mean of d/σ²,
// the unexplained prior variance over the noise variance. The ELBO's trace term costs half of that,
// in nats per row.
std::string advice(const std::map<std::string, double>& findings, Index m, Index rows) {
  constexpr double noticeable = 0.02;
  const double ratio = findings.at("unexplained_to_noise");
  const double share = 100 * findings.at("unexplained_share");
  const std::string facts = fmt::format(
      "the {} inducing points leave {:.2g}% of the prior variance unexplained. That is {:.2g} "
      "times the noise variance, and more than {} is noticeable",
      m, share, ratio, noticeable);
  if (ratio > noticeable && m >= rows)
    return fmt::format("With one inducing point per row, --method exact is the better choice: {}.",
                       facts);
  return ratio > noticeable ? fmt::format("More inducing points would help: {}.", facts)
                            : fmt::format("More inducing points are unlikely to help: {}.", facts);
}

Json describe(const SavedModel::Entry& entry, Index rows) {
  const auto& [gp, state] = entry.fitted;
  const auto& [features, target, design] = gp->spec();
  Json json = {{"steps", entry.steps}, {"objective", nullptr}, {"jitter", state.jitter}};
  if (target.log) json["transform"] = "log";
  if (!target.labels.empty()) json["classes"] = target.labels;
  for (const auto& [name, value] : gp->hyperparameters(state)) {
    const bool per_feature = name.ends_with("lengthscale") || name.ends_with("slope") ||
                             name.ends_with("period") || name.ends_with("frequency");
    json["hyperparameters"][name] = value.size() == 1 && !per_feature
                                        ? Json(value[0])
                                        : Json(std::vector(value.begin(), value.end()));
  }
  for (const auto& [name, value] : entry.findings) json[name] = value;
  if (entry.findings.contains("unexplained_share")) {
    json["advice"] = advice(entry.findings, design.inducing, rows);
  }
  return json;
}

}  // namespace

Json describe(const SavedModel& model) {
  const Design& design = model.spec().design;
  Json json = {{"method", design.method}};
  const Method& method = find_method(design.method);
  if (method.traits.has_tight_bound) json["bound"] = design.bound;
  method.describe(design, json);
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
  if (!model.usage.weight_column.empty()) json["weights"] = model.usage.weight_column;
  if (const std::string& offset = model.spec().target.offset_column; !offset.empty())
    json["offset"] = offset;
  if (model.usage.dropped > 0) json["dropped_rows"] = model.usage.dropped;
  if (model.usage.held_out > 0)
    json["held_out_rows"] = model.usage.table_rows - model.usage.dropped - model.rows;
  Index steps = 0;
  double objective = 0;
  Json targets;
  for (const SavedModel::Entry& entry : model.targets) {
    steps = std::max(steps, entry.steps);
    objective += entry.findings.contains("objective") ? entry.findings.at("objective") : NAN;
    targets[entry.fitted.gp->spec().target.name] = describe(entry, model.rows);
  }
  json.update({{"steps", steps}, {"objective", objective}, {"targets", targets}});
  return json;
}

}  // namespace shardgp
