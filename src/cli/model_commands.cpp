#include "analysis/grid.hpp"
#include "analysis/predictions.hpp"
#include "analysis/sensitivity.hpp"
#include "cli/shared_options.hpp"
#include "core/json.hpp"
#include "methods/devices.hpp"
#include "methods/neighbours.hpp"
#include "options/job_options.hpp"
#include "options/table_options.hpp"

namespace shardgp {
namespace {

// Returns the table of `--data`. It has no files if `--grid` takes its place.
TableFiles files_to_predict(const Invocation& call) {
  TableFiles files = read_table_files(call.value);
  const bool has_grid = !call.value("grid").text().empty();
  if (!has_grid && files.paths.empty())
    fail(Fault::options, "--data is missing; name a table of inputs, or give --grid");
  if (has_grid && (!files.paths.empty() || !call.value("keep").text().empty()))
    fail(Fault::options, "--grid takes the place of a table, so leave out --data and --keep");
  return files;
}

OutputFile output_file(const Invocation& call, const SavedModel& model) {
  OutputFile output{call.value("out").text(), call.value("keep").list()};
  if (const OptionValue grid = call.value("grid"); !grid.text().empty())
    output.grid = parse_grid(grid.list(), model);
  return output;
}

int run_predict(const Invocation& call) {
  if (read_uses_gpu(call.value) && call.value("gradient").flag())
    fail(Fault::options, "--device cuda does not support --gradient; use --device cpu");
  const TableFiles files = files_to_predict(call);
  const Context context = context_of(call);
  const LoadedModel model = open_model(call);
  const Index rows =
      write_predictions(model, files, output_file(call, model), call.value("gradient").flag(),
                        context, call.console.warnings());
  say_written(call, rows, "prediction");
  return 0;
}

int run_sample(const Invocation& call) {
  const TableFiles files = files_to_predict(call);
  const Sampling sampling{call.value("draws").integer(1, Sampling::most_draws),
                          call.value("latent").flag()};
  const Context context = context_of(call);
  const LoadedModel model = open_model(call);
  const Index rows = write_draws(model, files, output_file(call, model), sampling, context,
                                 call.console.warnings());
  say_written(call, rows, "row", " of draws");
  return 0;
}

Json sensitivity_json(const Sensitivity& found, const Names& inputs) {
  Json json;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    for (const auto& [kind, index] :
         {std::pair("first_order", found.first_order[k]), std::pair("total", found.total[k])}) {
      json[kind][inputs[k]] = index.value;
      json[kind + std::string("_interval")][inputs[k]] = {index.lower, index.upper};
    }
  }
  return json;
}

// Formats the Sobol indices as a table, with the largest total index first.
std::string sensitivity_text(const Sensitivity& found, const std::string& target,
                             const Names& inputs) {
  const auto cell = [](const SobolIndex& index) {
    return fmt::format("{:.3f} ({:.3f} to {:.3f})", index.value, index.lower, index.upper);
  };
  std::vector<std::pair<double, std::string>> lines;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    lines.emplace_back(found.total[k].value,
                       fmt::format("  {:<28} {}   {}\n", shown(inputs[k]),
                                   cell(found.first_order[k]), cell(found.total[k])));
  }
  std::ranges::sort(lines, std::greater());
  std::string text = fmt::format("Sobol indices of {}, with 95% intervals\n  {:<28} {:<24} total\n",
                                 target, "input", "first order");
  for (const auto& [total, line] : lines) text += line;
  return text;
}

int run_sensitivity(const Invocation& call) {
  const SensitivityOptions options = read_sensitivity_options(call.value);
  const Context context = context_of(call);
  const LoadedModel model = open_model(call);
  const InputSpace space = sensitivity_space(model, options, call.team, call.console.warnings());
  Json json;
  std::string text;
  const Names inputs = names_of(model.inputs);
  const std::size_t count = model.targets.size();
  const std::vector<Sensitivity> found = sobol_indices(model, {0, std::ssize(model.targets)}, space,
                                                       options, context, call.console.progress());
  for (std::size_t t = 0; t < count; ++t) {
    const std::string& target = model.spec(t).target.name;
    json["targets"][target] = sensitivity_json(found[t], inputs);
    if (count <= most_listed_targets) text += sensitivity_text(found[t], shown(target), inputs);
  }
  if (count > 1) json["together"] = sensitivity_json(found.back(), inputs);
  if (count > most_listed_targets || model.is_correlated()) {
    text += sensitivity_text(found.back(), fmt::format("the {} targets together", count), inputs);
    text += "Each target counts in proportion to its variance, so they should share their units.\n";
  }
  if (count > most_listed_targets) text += "With --json, the indices of each target are listed.\n";
  call.console.print(call.value("json").flag() ? json_text(json) : text);
  return 0;
}

}  // namespace

std::vector<Command> model_commands() {
  const Option model = required(model_option());
  const Option data = data_option("Files with the inputs. Columns are matched by name.");
  const Option grid = {.name = "grid",
                       .placeholder = "AXES",
                       .fallback = "",
                       .form = Option::Form::list,
                       .help =
                           "A regular grid to use in place of --data, such as "
                           "'lon=-96:-91:500,lat=34:37:300'. Each input takes FIRST:LAST:COUNT "
                           "or one value. With --out FILE.nc the result is a map."};
  const Option keep = {.name = "keep",
                       .placeholder = "A,B",
                       .fallback = "",
                       .form = Option::Form::list,
                       .help = "Columns of the table to copy into the output, such as an ID."};
  const Option gradient = flag_option(
      "gradient",
      "Also write the gradients of the mean and of the variance with respect to each input.");
  const Option draws = required({.name = "draws",
                                 .placeholder = "N",
                                 .fallback = "",
                                 .help = "The number of functions to sample."});
  const Option latent = flag_option(
      "latent",
      "Write the latent function itself, before any link function or transform is applied.");
  return {{"predict", "Write a prediction for each row of a table",
           "--model DIR --data FILE...|--grid AXES --out FILE [--gradient]",
           "Example:\n  shardgp predict --model run --data new.csv --out predictions.csv",
           concatenate({{model, data, grid, out_option(), keep, gradient,
                         prediction_neighbours_option(), threads_option(), device_option()},
                        reading_options(),
                        {allow_unseen_option()}}),
           "", run_predict},
          {"sample", "Sample whole functions from a model, at the rows of a table",
           "--model DIR --data FILE...|--grid AXES --draws N --out FILE",
           "Each draw is one function sampled from the posterior, in the target's units,\nwithout "
           "observation noise.\n\n"
           "Example:\n  shardgp sample --model run --data new.csv --draws 100 --out draws.csv",
           concatenate(
               {{model, data, grid, draws, out_option(), keep, seed_option("Seed for the draws."),
                 latent, prediction_neighbours_option(), threads_option()},
                reading_options(),
                {allow_unseen_option()}}),
           "", run_sample},
          {"sensitivity", "Find which inputs matter, as Sobol indices",
           "--model DIR [--bounds FILE | --inputs FILE] [--json]",
           "Example:\n  shardgp sensitivity --model run",
           concatenate(
               {{model}, sensitivity_options(), {prediction_neighbours_option(), json_option()}}),
           "", run_sensitivity}};
}

}  // namespace shardgp
