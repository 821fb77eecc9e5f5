#include "cli/model_text.hpp"

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {
namespace {

std::string value_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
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

std::string target_text(const Json& target) {
  const auto nats = [&](const char* name) {
    return fmt::format("{:.4f}", target[name].get<double>());
  };
  std::string text;
  for (const auto& [name, value] : target["hyperparameters"].items()) {
    if (!name.starts_with("mean.layer")) text += line(name, value_text(value));
  }
  for (const auto& [name, value] : target.items()) {
    if (name.starts_with("validation_")) text += line(name, value_text(value));
  }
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

std::string model_text(const Json& model) {
  std::string text = "Model\n";
  // The entries from "method" up to "rows" are the model's design, including the options that are
  // specific to its method.
  for (auto entry = model.find("method"); entry.key() != "rows"; ++entry)
    text += line(entry.key(), value_text(*entry));
  for (const char* name : {"rows", "dropped_rows", "held_out_rows", "features", "dates", "imputed",
                           "weights", "offset"}) {
    if (model.contains(name)) text += line(name, value_text(model[name]));
  }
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
