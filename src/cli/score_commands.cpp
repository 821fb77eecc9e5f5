#include <fmt/ranges.h>
#include "cli/launch.hpp"
#include "cli/shared_options.hpp"
#include "core/json.hpp"
#include "methods/devices.hpp"
#include "report/evaluation.hpp"
#include "report/summary.hpp"
#include "validation/cross_validation.hpp"

namespace shardgp {
namespace {

const Names& labels_of(const std::vector<Target>& targets, const std::string& name) {
  return std::ranges::find(targets, name, &Target::name)->labels;
}

Json evaluation_json(const Evaluation& result, const std::vector<Target>& targets) {
  Json json = {{"rows", result.rows}};
  if (result.dropped_rows > 0) json["dropped_rows"] = result.dropped_rows;
  for (const TargetEvaluation& target : result.targets) {
    Json& own = json["targets"][target.target];
    if (target.rows < result.rows) own["rows"] = target.rows;
    for (const auto& [name, value] : target.scores) own[name] = value;
    if (!target.confusion.empty())
      own.update({{"classes", labels_of(targets, target.target)}, {"confusion", target.confusion}});
    own["verdict"] = target.verdict;
  }
  return json;
}

std::string text_of_many(const Evaluation& result) {
  constexpr std::size_t listed = 5;
  std::vector<Metrics> scores;
  for (const TargetEvaluation& target : result.targets) scores.push_back(target.scores);
  const std::vector<std::size_t> worst = worst_targets(scores, listed);
  const Names columns = result.targets[0].confusion.empty()
                            ? Names{"rmse", "r2", "nlpd", "coverage95"}
                            : Names{"accuracy", "nlpd"};
  std::string text = fmt::format("{} targets on {}\n  {}\n  {:<24} {:>11}\n", scores.size(),
                                 count_of(result.rows, "row"), summary_of(scores), "worst",
                                 fmt::join(columns, " "));
  for (const std::size_t t : worst) {
    text += fmt::format("  {:<24}", shown(result.targets[t].target));
    for (const std::string& name : columns)
      text += fmt::format(" {:>11}", number_text(metric(scores[t], name), 6));
    text += '\n';
  }
  const TargetEvaluation& first = result.targets[worst[0]];
  return text +
         fmt::format("  For {}: {}\n  With --json, every target has its scores and verdict.\n",
                     shown(first.target), first.verdict);
}

std::string text_of_each(const Evaluation& result, const std::vector<Target>& targets) {
  std::string text;
  for (const TargetEvaluation& target : result.targets) {
    text += fmt::format("{} on {}\n", shown(target.target), count_of(target.rows, "row"));
    for (const auto& [name, value] : target.scores)
      text +=
          fmt::format("  {:<18} {:<12} {}\n", name, number_text(value, 6), meaning_of_score(name));
    if (!target.confusion.empty()) text += "  rows of each class, by predicted class:\n";
    for (std::size_t c = 0; c < target.confusion.size(); ++c) {
      text += fmt::format("  {:<18} {:>7}\n", shown(labels_of(targets, target.target)[c]),
                          fmt::join(target.confusion[c], " "));
    }
    text += "  " + target.verdict + '\n';
  }
  return text;
}

std::string evaluation_text(const Evaluation& result, const std::vector<Target>& targets,
                            const std::string& report) {
  const std::string text = result.targets.size() > most_listed_targets
                               ? text_of_many(result)
                               : text_of_each(result, targets);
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
