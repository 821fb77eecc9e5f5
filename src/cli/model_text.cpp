#include "cli/model_text.hpp"

#include "io/description.hpp"

namespace shardgp {
namespace {

std::string value_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  Names items;
  for (const Json& item : value) items.push_back(value_text(item));
  return join(items);
}

std::string line(const std::string& name, const std::string& text) {
  return fmt::format("  {:<24} {}\n", name, text);
}

std::string target_text(const Json& target) {
  const auto nats = [&](const char* name) {
    return fmt::format("{:.4f}", target[name].get<double>());
  };
  std::string text;
  for (const auto& [name, value] : target["hyperparameters"].items())
    text += line(name, value_text(value));
  for (const char* name : {"transform", "classes", "jitter", "steps", "best_step"}) {
    if (target.contains(name)) text += line(name, value_text(target[name]));
  }
  if (!target["objective"].is_null()) text += line("objective", nats("objective"));
  if (!target.contains("advice")) return text;
  text += line("log marginal likelihood",
               fmt::format("between {} and {}", nats("lower_bound"), nats("upper_bound")));
  return text + "  " + value_text(target["advice"]) + '\n';
}

}  // namespace

std::string model_text(const SavedModel& model) {
  const Json json = describe(model);
  std::string text = "Model\n";
  for (const auto& [name, value] : json.items()) {
    if (name != "steps" && name != "objective" && name != "targets")
      text += line(name, value_text(value));
  }
  for (const auto& [name, target] : json["targets"].items()) {
    text += fmt::format("Target {}\n{}", shown(name), target_text(target));
  }
  return text;
}

}  // namespace shardgp
