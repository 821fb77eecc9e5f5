#include "analysis/extrapolation.hpp"
#include "analysis/input_tables.hpp"
#include "cli/shared_options.hpp"
#include "decisions/optimize.hpp"
#include "decisions/propagation_report.hpp"
#include "decisions/suggest.hpp"
#include "decisions/suggestion_file.hpp"
#include "job/run_files.hpp"
#include "options/table_options.hpp"
#include "update/updated_run.hpp"

namespace shardgp {
namespace {

// Each rank works on points of its own, so it needs all rows of a model that keeps them.
LoadedModel open_whole_model(const Invocation& call, const Context& context) {
  return LoadedModel::open_whole(call.value("model").text(), context, call.console.warnings());
}

int run_update_command(const Invocation& call) {
  const Context context = context_of(call);
  const LoadedModel model = open_whole_model(call, context);
  OptionMap given = call.given;
  given.erase("model");
  const UpdatedModel updated = run_update(model, given, context, call.console.warnings());
  call.console.say(fmt::format("Added {} to the model's {}. The new model is in {}.",
                               count_of(updated.added_rows, "row"), model.rows, given["out"]));
  if (!updated.needs_training) call.console.say("The new rows agree with the model.");
  if (!updated.needs_training && updated.added_rows > model.rows) {
    call.console.say(
        "They outnumber the old ones, so training again may still find better hyperparameters.");
  }
  return 0;
}

// Returns the table of `--candidates`. It has no files if there is none.
TableFiles candidate_files(const Invocation& call) {
  TableFiles files = read_table_files(call.value, "candidates");
  const auto is_given = [&](const char* name) { return call.given.contains(name); };
  if (files.paths.empty() && is_given("keep")) fail(Fault::options, "--keep needs --candidates");
  if (!files.paths.empty() && is_given("bounds"))
    fail(Fault::options, "give --candidates or --bounds, not both");
  if (!files.paths.empty() && !is_given("model"))
    fail(Fault::options, "--candidates needs --model; a first design takes --bounds");
  return files;
}

int run_suggest(const Invocation& call) {
  const TableFiles files = candidate_files(call);
  const Notify warn = call.console.warnings();
  const Path out = call.value("out").text();
  const Context context = context_of(call);
  call.team.leader([&] {
    check_output(out, files.all());
    protect_inputs(out, {call.value("bounds").text()});
  });
  const auto model = call.given.contains("model")
                         ? std::make_unique<LoadedModel>(open_whole_model(call, context))
                         : nullptr;
  const SuggestionRequest request = read_suggestion_request(call.value, model.get());
  InputSpace space = model ? InputSpace(*model) : InputSpace();
  read_bounds(call.value("bounds").text(), space, call.team, warn);
  std::unique_ptr<ModelTable> candidates;
  std::unique_ptr<CandidateCopier> copier;
  if (!files.paths.empty()) {
    candidates = std::make_unique<ModelTable>(files, *model, WantedTargets::none, call.team, warn);
    copier = std::make_unique<CandidateCopier>(*candidates, call.value("keep").list(), out);
  }
  const Chunk runs = suggest_runs(model.get(), space, candidates.get(), request, context,
                                  call.console.progress(), warn);
  call.team.leader(
      [&] { copier ? copier->write(runs, warn) : write_runs(out, space.inputs(), runs, warn); });
  say_written(call, runs.count(), "suggested run");
  return 0;
}

std::string design_text(const BestDesign& design, const LoadedModel& model, const InputSpace& space,
                        const OptimizationRequest& request) {
  std::string text = fmt::format("The design with the {} predicted {}\n",
                                 request.goal.sign > 0 ? "lowest" : "highest",
                                 shown(design.targets[request.goal.target].target));
  for (Index k = 0; k < space.size(); ++k) {
    const Input& input = space.inputs()[k];
    const double value = design.inputs[k];
    const char* const place = input.is_category() || space[k].is_fixed() ? ""
                              : value == space[k].a                      ? ", its lower bound"
                              : value == space[k].b                      ? ", its upper bound"
                                                                         : "";
    text += fmt::format(
        "  {:<28} {}{}\n", shown(input.column),
        input.is_category() ? shown(input.levels[std::lround(value)]) : value_text(input, value),
        place);
  }
  text += fmt::format("There the model expects, without noise\n  {:<28} {:>12} {:>12}\n", "target",
                      "mean", "sd");
  std::vector<Limit> named = request.limits;
  named.insert(named.begin(), {request.goal.target, 0, 0, 0, ""});
  for (const std::size_t t : shown_targets(model, named)) {
    const auto& [target, mean, sd] = design.targets[t];
    text += fmt::format("  {:<28} {:>12.6g} {:>12.3g}\n", shown(target), mean, sd);
  }
  for (std::size_t i = 0; i < request.limits.size(); ++i) {
    text += fmt::format("{} holds with a probability of {:.3f}.\n", shown(request.limits[i].text),
                        design.probabilities[i]);
  }
  return text + "This is the surrogate's best design, so confirm it with a run of your own.\n";
}

int run_optimize(const Invocation& call) {
  const Context context = context_of(call);
  const LoadedModel model = open_whole_model(call, context);
  const OptimizationRequest request = read_optimization_request(call.value, model);
  InputSpace space(model);
  read_bounds(call.value("bounds").text(), space, call.team, call.console.warnings());
  const BestDesign design = find_best_design(model, space, request, context,
                                             call.console.progress(), call.console.warnings());
  call.console.print(call.value("json").flag() ? json_text(design_json(design, space, request))
                                               : design_text(design, model, space, request));
  return 0;
}

std::string propagation_text(const Propagated& found, const LoadedModel& model,
                             const PropagationRequest& request) {
  std::string text =
      fmt::format("The targets, without noise\n  {:<24} {:>11} {:>10} {:>11} {:>11} {:>13}\n",
                  "target", "mean", "sd", "2.5%", "97.5%", "surrogate sd");
  for (const std::size_t t : shown_targets(model, request.limits)) {
    const TargetDistribution& own = found.targets[t];
    text += fmt::format("  {:<24} {:>11.5g} {:>10.4g} {:>11.5g} {:>11.5g} {:>13.3g}\n",
                        shown(model.spec(t).target.name), own.mean, own.sd, own.quantile(0.025),
                        own.quantile(0.975), own.surrogate_sd);
  }
  if (found.targets.size() > most_listed_targets)
    text += "  With --json, every target is listed.\n";
  if (found.failure) {
    for (const plot::Sentence& sentence : failure_verdict(*found.failure, request.limits.size()))
      text += sentence.text + '\n';
    for (std::size_t i = 0; request.limits.size() > 1 && i < request.limits.size(); ++i) {
      text += fmt::format("  {} alone is broken with a probability of {:.3g}.\n",
                          shown(request.limits[i].text), found.failure->of_each_limit[i]);
    }
  }
  return request.report.empty() ? text
                                : text + fmt::format("The report is in {}.\n", request.report);
}

int run_propagate(const Invocation& call) {
  const Context context = context_of(call);
  const LoadedModel model = open_whole_model(call, context);
  const PropagationRequest request = read_propagation_request(call.value, model);
  InputSpace space(model);
  read_distributions(call.value("inputs").text(), space, call.team, call.console.warnings());
  const Propagated found = propagate_inputs(model, space, request, context, call.console.progress(),
                                            call.console.warnings());
  call.console.print(call.value("json").flag() ? json_text(propagation_json(found, model, request))
                                               : propagation_text(found, model, request));
  return 0;
}

OptionTable candidate_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return {{"candidates", "FILE...", "", launch, paths,
           "Choose among the rows of these files, in place of anywhere within bounds."},
          {"keep", "A,B", "", launch, list,
           "Columns of the candidates to copy into the output, such as an ID."}};
}

}  // namespace

std::vector<Command> decision_commands() {
  const Option model = required(model_option());
  return {
      {"update", "Add rows to a model, without its old table",
       "--model DIR --data FILE... --out DIR",
       "The hyperparameters stay as they are. The noise must be Gaussian.\n\n"
       "Example:\n  shardgp update --model run --data new_runs.csv --out run2",
       concatenate({{model}, update_options()}), "", run_update_command},
      {"suggest", "Propose the runs to make next",
       "[--model DIR] --count N --out FILE [--candidates FILE | --bounds FILE] "
       "[--minimize TARGET | --maximize TARGET] [--subject-to LIMIT]...",
       "Without a model, the runs fill the bounds. With one, they lower its error\neverywhere or, "
       "with --minimize or --maximize, search for the best design.\n\n"
       "Examples:\n  shardgp suggest --bounds bounds.csv --count 40 --out first.csv\n"
       "  shardgp suggest --model run --count 8 --out next.csv \\\n"
       "    --minimize mass --subject-to 'stress<=200'",
       concatenate({{model_option(), out_option()},
                    candidate_options(),
                    suggestion_options(),
                    reading_options(),
                    {allow_unseen_option()}}),
       "", run_suggest},
      {"optimize", "Find the best design on a model",
       "--model DIR --minimize TARGET|--maximize TARGET [--subject-to LIMIT]... [--bounds FILE] "
       "[--json]",
       "Example:\n  shardgp optimize --model run --minimize mass --subject-to 'stress<=200'",
       concatenate({{model}, optimization_options(), {json_option()}}), "", run_optimize},
      {"propagate", "Find how the targets vary with the inputs, and how often a limit is broken",
       "--model DIR --inputs FILE [--limit LIMIT]... [--json] [--report FILE]",
       "Example:\n  shardgp propagate --model run --inputs tolerances.csv --limit 'stress<=200'",
       concatenate({{model}, propagation_options(), {json_option()}}), "", run_propagate}};
}

}  // namespace shardgp
