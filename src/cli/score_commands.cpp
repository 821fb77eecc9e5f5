#include <fmt/ranges.h>
#include "cli/launch.hpp"
#include "cli/shared_options.hpp"
#include "core/json.hpp"
#include "methods/devices.hpp"
#include "report/evaluation.hpp"
#include "validation/cross_validation.hpp"

namespace shardgp {
namespace {

Json evaluation_json(const Evaluation& result, const std::vector<Target>& targets) {
  Json json = {{"rows", result.rows}};
  if (result.dropped_rows > 0) json["dropped_rows"] = result.dropped_rows;
  for (std::size_t t = 0; t < result.targets.size(); ++t) {
    const TargetEvaluation& target = result.targets[t];
    Json& own = json["targets"][target.target];
    for (const auto& [name, value] : target.scores) own[name] = value;
    if (!target.confusion.empty())
      own.update({{"classes", targets[t].labels}, {"confusion", target.confusion}});
    own["verdict"] = target.verdict;
  }
  return json;
}

std::string evaluation_text(const Evaluation& result, const std::vector<Target>& targets,
                            const std::string& report) {
  std::string text;
  for (std::size_t t = 0; t < result.targets.size(); ++t) {
    const TargetEvaluation& target = result.targets[t];
    text += fmt::format("{} on {}\n", shown(target.target), count_of(result.rows, "row"));
    for (const auto& [name, value] : target.scores)
      text +=
          fmt::format("  {:<18} {:<12} {}\n", name, number_text(value, 6), meaning_of_score(name));
    if (!target.confusion.empty()) text += "  rows of each class, by predicted class:\n";
    for (std::size_t c = 0; c < target.confusion.size(); ++c) {
      text += fmt::format("  {:<18} {:>7}\n", shown(targets[t].labels[c]),
                          fmt::join(target.confusion[c], " "));
    }
    text += "  " + target.verdict + '\n';
  }
  return report.empty() ? text : text + fmt::format("The report is in {}.\n", report);
}

int run_evaluate(const Invocation& call) {
  const EvaluationOptions options = read_evaluation_options(call.value);
  const Context context = context_of(call);
  const LoadedModel model = open_model(call);
  const Evaluation result = evaluate_table(model, options, context, call.console.warnings());
  call.console.print(call.value("json").flag()
                         ? json_text(evaluation_json(result, targets_of(model)))
                         : evaluation_text(result, targets_of(model), options.report));
  return 0;
}

int run_cross_validation(const Invocation& call) {
  // A run's config.ini is accepted as it is, so the options that only `train` has are passed over.
  const OptionTable& table = cross_validation_options();
  OptionMap given =
      values_with_config(call, concatenate({table, train_options()}), [](const OptionMap&) {});
  std::erase_if(given, [&](const auto& option) {
    return std::ranges::count(table, option.first, &Option::name) == 0;
  });
  const OptionReader value(table, given);
  check_launch(call, read_threads(value));
  const bool as_json = call.value("json").flag();
  const CrossValidation result = cross_validate(
      given, call.team,
      {as_json ? [](const std::string&) {} : call.console.notices(), call.console.warnings()});
  Json json = {{"folds", result.folds}, {"refitted", result.is_refitted}};
  json.update(evaluation_json(result.evaluation, result.targets));
  call.console.print(as_json ? json_text(json)
                             : fmt::format("\n{}\n{}", result.method,
                                           evaluation_text(result.evaluation, result.targets,
                                                           value("report").text())));
  return 0;
}

}  // namespace

std::vector<Command> score_commands() {
  const OptionTable& folds = cross_validation_options();
  return {
      {"evaluate", "Score a model on rows whose targets are known",
       "--model DIR --data FILE... [--json] [--report FILE]",
       "Example:\n  shardgp evaluate --model run --data test.csv --report report.html",
       concatenate(
           {{required(model_option())}, evaluation_options(), {device_option(), json_option()}}),
       "", run_evaluate},
      {"cross-validate", "Score a choice of model on a table, without setting rows aside",
       "--data FILE... [--folds K|loo] [--groups COLUMN] [--json] [--report FILE] [options]",
       "Examples:\n  shardgp cross-validate --data runs.csv --folds loo\n"
       "  shardgp cross-validate --config run/config.ini --groups site --report report.html",
       with_config(concatenate({folds, with_topic(folds.front().topic, {json_option()})})), "",
       run_cross_validation}};
}

}  // namespace shardgp
