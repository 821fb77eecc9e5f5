#include "cli/model_text.hpp"

#include "model/saved_model.hpp"
#include "report/summary.hpp"

namespace shardgp {
namespace {

std::string value_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return number_text(value.get<double>(), 6);
  if (!value.is_array()) return value.dump();
  constexpr std::size_t most = 30;
  Names items;
  for (std::size_t i = 0; i < std::min(most, value.size()); ++i)
    items.push_back(value_text(value[i]));
  if (value.size() > most) items.push_back(fmt::format("and {} more", value.size() - most));
  return join(items);
}

std::string line(const std::string& name, const std::string& text) {
  return fmt::format("  {:<24} {}\n", name, text);
}

// Returns the part of a target's description that has an entry `name`, or an empty list.
Json entry_of(const Json& target, const char* part, const std::string& name) {
  return target.contains(part) ? target[part].value(name, Json::array()) : Json::array();
}

// Formats a hyperparameter. If it has a value for each feature, each stands beside that feature.
std::string hyperparameter_text(const Json& target, const std::string& name, const Json& value) {
  constexpr Index most_lines = 30;
  const std::string source =
      name.ends_with(".period") ? name.substr(0, name.rfind('.')) + ".frequency" : name;
  const Names features = entry_of(target, "features_of", source);
  const Names ignored = entry_of(target, "ignored_by", source);
  if (features.empty()) return line(name, value_text(value));
  std::string text = fmt::format("  {}\n", name);
  Index lines = 0;
  for (std::size_t k = 0; k < features.size(); ++k) {
    if (features[k].ends_with("=(sphere)")) continue;  // it equals that of the longitude
    if (std::ranges::count(ignored, features[k]) > 0 || ++lines > most_lines) continue;
    const bool is_transformed = !entry_of(target, "input_transforms", features[k]).empty();
    text += line("  " + shown(features[k]),
                 value_text(value[k]) + (is_transformed ? " after its asinh transform" : ""));
  }
  if (lines > most_lines)
    text += fmt::format("    and {} more, which inspect --json lists\n", lines - most_lines);
  return ignored.empty() ? text : text + line("  ignored", some_of(ignored));
}

std::string fit_text(const Json& fit) {
  const std::string rows = fmt::format(
      "On {}{}", count_of(fit["rows"], "training row"),
      fit["leaves_one_out"] ? ", each predicted from the others" : ", which it has seen");
  if (fit.contains("accuracy"))
    return fmt::format("{}, the model classifies {} correctly.", rows, percent(fit["accuracy"]));
  const std::string error = number_text(fit.value("rmse", NAN), 3);
  if (!fit.contains("r2")) return fmt::format("{}, the model has an RMSE of {}.", rows, error);
  return fmt::format("{}, the model explains {} of the variance, with an RMSE of {}.", rows,
                     percent(std::max<double>(0, fit["r2"])), error);
}

std::string target_text(const Json& target) {
  const auto nats = [&](const char* name) {
    return fmt::format("{:.4f}", target[name].get<double>());
  };
  std::string text;
  for (const auto& [name, value] : target["hyperparameters"].items()) {
    if (!name.starts_with("mean.layer")) text += hyperparameter_text(target, name, value);
  }
  for (const auto& [name, value] : target.items()) {
    if (name.starts_with("validation_")) text += line(name, value_text(value));
  }
  for (const char* name : {"rows", "kernel", "prediction_neighbours", "transform", "classes",
                           "jitter", "steps", "best_step"}) {
    const bool is_shared = name == std::string("jitter") || name == std::string("steps");
    if (target.contains(name) && !(is_shared && target["hyperparameters"].contains("mixing")))
      text += line(name, value_text(target[name]));
  }
  if (!target["objective"].is_null()) text += line("objective", nats("objective"));
  if (target.contains("advice")) {
    text += line("log marginal likelihood",
                 fmt::format("between {} and {}", nats("lower_bound"), nats("upper_bound")));
    text += "  " + value_text(target["advice"]) + '\n';
  }
  if (target.contains("local_scale"))
    text += "  The error bars widen and narrow with the errors of the nearest training rows.\n";
  if (target.contains("fit")) text += "  " + fit_text(target["fit"]) + '\n';
  if (target.contains("neighbours_advice"))
    text += "  " + value_text(target["neighbours_advice"]) + '\n';
  for (const Json& warning : target.value("warnings", Json::array()))
    text += "  Warning: " + value_text(warning) + '\n';
  return text;
}

// A basis may have dozens of latent functions, so each gets one line, and only the first few do.
std::string latents_text(const Json& model) {
  const Json& latents = model["latent_functions"];
  if (latents.contains("all")) return "Latent functions\n" + target_text(latents["all"]);
  std::string text = "Latent functions\n";
  std::size_t count = 0;
  for (const auto& [name, latent] : latents.items()) {
    if (latent.contains("fit") && ++count <= most_listed_targets)
      text += line(name, fit_text(latent["fit"]));
  }
  if (count > most_listed_targets)
    text += fmt::format("  and {} more.\n", count - most_listed_targets);
  return text + fmt::format("  Their basis leaves out {} of the targets' variance.\n",
                            percent(model["left_out_share"]));
}

std::string many_targets_text(const Json& targets) {
  constexpr std::size_t listed = 3;
  Names names;
  std::vector<Metrics> fits;
  for (const auto& [name, target] : targets.items()) {
    names.push_back(name);
    const Json fit = target.value("fit", Json::object());
    fits.push_back({{"r2", fit.value("r2", NAN)}, {"accuracy", fit.value("accuracy", NAN)}});
  }
  std::string text = fmt::format("Targets {}\n", some_of(names));
  if (const std::string summary = summary_of(fits); !summary.empty())
    text += "  " + summary + " The worst are:\n";
  for (const std::size_t t : worst_targets(fits, listed)) {
    if (targets[names[t]].contains("fit"))
      text += line(shown(names[t]), fit_text(targets[names[t]]["fit"]));
  }
  Names warned;
  for (const std::size_t t : worst_targets(fits, fits.size())) {
    if (!targets[names[t]]["warnings"].empty()) warned.push_back(names[t]);
  }
  if (!warned.empty()) {
    text += fmt::format(
        "  Warning about {}{}: {}\n", shown(warned[0]),
        warned.size() > 1 ? fmt::format(", one of {} with warnings", warned.size()) : "",
        value_text(targets[warned[0]]["warnings"][0]));
  }
  return text + "  inspect --json describes each target.\n";
}

}  // namespace

std::string model_text(const Json& model) {
  std::string text = "Model\n";
  // The entries from "method" up to "rows" are the model's design, including the options that are
  // specific to its method.
  const bool has_own_kernels = model["targets"].front().contains("kernel");
  for (auto entry = model.find("method"); entry.key() != "rows"; ++entry) {
    if (!has_own_kernels || (entry.key() != "kernel" && entry.key() != "inducing"))
      text += line(entry.key(), value_text(*entry));
  }
  for (const char* name : {"rows", "dropped_rows", "held_out_rows", "features", "sphere", "dates",
                           "imputed", "weights", "offset"}) {
    if (model.contains(name)) text += line(name, value_text(model[name]));
  }
  if (model.contains("latent_functions")) text += latents_text(model);
  if (model["targets"].size() > most_listed_targets)
    return text + many_targets_text(model["targets"]);
  for (const auto& [name, target] : model["targets"].items()) {
    text += fmt::format("Target {}\n{}", shown(name), target_text(target));
  }
  return text;
}

std::string table_text(const Json& table) {
  std::string text = fmt::format("A table of {} rows: {}.\n\n{:>6}  {:<24} {:<10} {:>8}  values\n",
                                 value_text(table["rows"]), value_text(table["format"]), "column",
                                 "name", "kind", "missing");
  Index number = 0;
  for (const Json& column : table["columns"]) {
    std::string values = column.contains("lowest")
                             ? value_text(column["lowest"]) + " to " + value_text(column["highest"])
                             : "";
    if (column.contains("levels")) values = some_of(column["levels"]);
    if (column.contains("bad_cells"))
      values += fmt::format("; {} bad cells, the first at {}", value_text(column["bad_cells"]),
                            value_text(column["first_bad_cell"]));
    text +=
        fmt::format("{:>6}  {:<24} {:<10} {:>8}  {}\n", ++number, shown(value_text(column["name"])),
                    value_text(column["kind"]), value_text(column["missing"]), values);
  }
  if (table.contains("left_out")) text += fmt::format("\n{}\n", join(table["left_out"], "\n"));
  return text + "\nUnless told otherwise, train predicts the last column from the others.\n";
}

}  // namespace shardgp
