#include <fmt/ranges.h>

#include "analysis/predictions.hpp"
#include "analysis/sensitivity.hpp"
#include "cli/arguments.hpp"
#include "cli/launch.hpp"
#include "files/replacement.hpp"
#include "job/run_files.hpp"
#include "model/description.hpp"
#include "report/parts.hpp"
#include "report/report.hpp"

namespace shardgp {

// The commands that use a trained model.
namespace {

Argument data_argument() {
  return {"data", "FILE...", "CSV or HDF5; columns are matched by name", "", true, true};
}
Argument threads_argument() { return {"threads", "T", "threads a rank", "1"}; }
Argument seed_argument() { return {"seed", "S", "another seed gives other draws", "0"}; }

Context context_of(const Invocation& call) {
  const auto threads = static_cast<int>(call.value("threads", "1").integer(1, 1024));
  check_launch(call, threads);
  return {call.team, threads, static_cast<std::uint64_t>(call.value("seed", "0").integer(0))};
}

LoadedModel open_model(const Invocation& call) {
  return LoadedModel::open(call.given.at("model"), call.team, call.console.warnings());
}

int predict(const Invocation& call) {
  const TableFiles files = table_files(call);
  const Context context = context_of(call);
  say_written(call,
              write_predictions(open_model(call), files, call.given.at("out"), call.has("gradient"),
                                context, call.console.warnings()),
              "predictions");
  return 0;
}

int sample(const Invocation& call) {
  const TableFiles files = table_files(call);
  const Sampling sampling{call.value("draws").integer(1, Sampling::most_draws), call.has("latent")};
  const Context context = context_of(call);
  say_written(call,
              write_draws(open_model(call), files, call.given.at("out"), sampling, context,
                          call.console.warnings()),
              "rows of draws");
  return 0;
}

int evaluate(const Invocation& call) {
  const TableFiles files = table_files(call);
  const Context context = context_of(call);
  const LoadedModel model = open_model(call);
  const std::string page = call.value("report").text();
  call.team.leader([&] { check_output(page, files.all()); });
  ModelTable table(files, model, true, call.team, call.console.warnings());
  const TableScores result =
      score_table(model, table, call.has("held-out"), context, call.console.warnings());
  if (!result.extrapolation.empty()) call.console.warn(result.extrapolation);

  Json json = {{"rows", result.rows}};
  if (result.dropped > 0) json["dropped_rows"] = result.dropped;
  std::string text;
  for (std::size_t t = 0; t < result.scores.size(); ++t) {
    const Target& target = model.spec(t).target;
    Json& own = json["targets"][target.name];
    text += fmt::format("{} on {} rows\n", shown(target.name), result.rows);
    for (const auto& [name, value] : result.scores[t]->metrics()) {
      own[name] = value;
      text += fmt::format("  {:<18} {:.6g}\n", name, value);
    }
    if (const auto* classes = dynamic_cast<const ClassScores*>(result.scores[t].get())) {
      own["classes"] = target.labels;
      text += "  rows of each class, by predicted class:\n";
      for (Index c = 0; c < classes->confusion().rows(); ++c) {
        const auto counts = classes->confusion().row(c).cast<Index>().eval();
        own["confusion"].push_back(std::vector(counts.begin(), counts.end()));
        text += fmt::format("  {:<18} {:>7}\n", shown(target.labels[c]),
                            fmt::join(counts.begin(), counts.end(), " "));
      }
    }
    text += "  " + verdict(*result.scores[t], static_cast<double>(result.rows)).text + '\n';
  }
  if (!page.empty()) {
    call.team.leader([&] { replace_text(page, report(model, result, context.threads)); });
    text += fmt::format("The report is in {}.\n", page);
  }
  call.console.print(call.has("json") ? json_text(json) : text);
  return 0;
}

int sensitivity(const Invocation& call) {
  const SobolDesign design{call.value("points", "8192").integer(256, 1 << 20),
                           call.value("draws", "100").integer(2, 1000)};
  const Context context = context_of(call);
  const LoadedModel model = open_model(call);
  const Box box = read_box(model, call.value("bounds").text(), context, call.console.warnings());
  const Names inputs = names_of(model.inputs);
  Json json;
  std::string text;
  for (std::size_t t = 0; t < model.targets.size(); ++t) {
    const std::string& target = model.spec(t).target.name;
    const Sensitivity found = sobol_indices(model, t, box, design, context);
    text += fmt::format("Sobol indices of {}, with 95% intervals\n  {:<28} {:<24} total\n",
                        shown(target), "input", "first order");
    std::vector<std::pair<double, std::string>> lines;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      std::string line = fmt::format("  {:<28}", shown(inputs[k]));
      for (const auto& [kind, index] :
           {std::pair("first_order", found.first_order[k]), std::pair("total", found.total[k])}) {
        json["targets"][target][kind][inputs[k]] = index.value;
        json["targets"][target][kind + std::string("_interval")][inputs[k]] = {index.lower,
                                                                               index.upper};
        line += fmt::format(" {:.3f} ({:.3f} to {:.3f})  ", index.value, index.lower, index.upper);
      }
      lines.emplace_back(found.total[k].value, line.substr(0, line.size() - 2));
    }
    std::ranges::sort(lines, std::greater());
    for (const auto& [total, line] : lines) text += line + '\n';
  }
  call.console.print(call.has("json") ? json_text(json) : text);
  return 0;
}

}  // namespace

std::vector<Command> model_commands() {
  return {{"predict", "Write a prediction for each row of a table",
           "--model DIR --data FILE... --out FILE [--gradient]",
           "Example:\n  shardgp predict --model run --data new.csv --out predictions.csv",
           with_reading(
               {model_argument(),
                data_argument(),
                table_out_argument(),
                {"gradient", "", "add the derivatives of the mean and the variance by each input"},
                threads_argument()}),
           "", predict},
          {"evaluate", "Score a model on rows whose targets are known",
           "--model DIR --data FILE... [--json] [--report FILE.html]",
           "Example:\n  shardgp evaluate --model run --data test.csv --report report.html",
           with_reading({model_argument(),
                         data_argument(),
                         {"report", "FILE", "write an HTML page of plots, with what each shows"},
                         {"held-out", "",
                          "of the training table, score only the rows that --holdout kept back"},
                         json_argument(),
                         threads_argument()}),
           "", evaluate},
          {"sample", "Draw whole functions from a model, at the rows of a table",
           "--model DIR --data FILE... --draws N --out FILE",
           "Example:\n  shardgp sample --model run --data new.csv --draws 100 --out draws.csv",
           with_reading({model_argument(),
                         data_argument(),
                         {"draws", "N", "how many functions", "", true},
                         table_out_argument(),
                         seed_argument(),
                         {"latent", "", "the latent function, before any link or transform"},
                         threads_argument()}),
           "", sample},
          {"sensitivity",
           "Find which inputs matter, as Sobol indices",
           "--model DIR [--bounds FILE] [--json]",
           "Example:\n  shardgp sensitivity --model run",
           {model_argument(),
            {"bounds", "FILE", "a table of input,lower,upper", "the training ranges"},
            {"points", "N", "at which each function is integrated; best a power of 2", "8192"},
            {"draws", "N", "functions drawn from the model", "100"},
            seed_argument(),
            json_argument(),
            threads_argument()},
           "",
           sensitivity}};
}

}  // namespace shardgp
