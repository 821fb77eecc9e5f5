#include "analysis/predictor.hpp"
#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "cli/table_arguments.hpp"
#include "io/description.hpp"

// The commands that use a trained model.
namespace shardgp {
namespace {

Argument model_argument() {
  return {"model", "DIR", "a run's folder, or a model or checkpoint file", "", true};
}
Argument data_argument() {
  return {"data", "FILE...", "CSV or HDF5; columns are matched by name", "", true, true};
}
Argument threads_argument() { return {"threads", "T", "threads a rank", "1"}; }
Argument json_argument() { return {"json", "", "print JSON and nothing else"}; }

Predictor open_predictor(const Invocation& call) {
  const auto threads = static_cast<int>(call.value("threads", "1").integer(1, 1024));
  check_launch(call, threads);
  return {call.given.at("model"), threads, call.team, call.console.warnings()};
}

int predict(const Invocation& call) {
  const std::string& out = call.given.at("out");
  const Index rows = open_predictor(call).predict(table_files(call), out);
  if (!is_stream(out)) call.console.say(fmt::format("Wrote {} predictions to {}.", rows, out));
  return 0;
}

int evaluate(const Invocation& call) {
  const Assessment result = open_predictor(call).evaluate(table_files(call));
  Json json = {{"rows", result.rows}};
  std::string text;
  for (const auto& [target, figures] : result.targets) {
    text += fmt::format("{} on {} rows\n", shown(target), result.rows);
    for (const auto& [name, value] : figures) {
      json["targets"][target][name] = value;
      text += fmt::format("  {:<11} {:.6g}\n", name, value);
    }
  }
  call.console.print(call.has("json") ? json_text(json) : text);
  return 0;
}

Command predict_command() {
  return {"predict",
          "Write a prediction for each row of a table",
          "--model DIR --data FILE... --out FILE",
          "Example:\n  shardgp predict --model run --data new.csv --out predictions.csv",
          table_arguments({model_argument(),
                           data_argument(),
                           {"out", "FILE", "HDF5 if it ends in .h5, and otherwise CSV", "", true},
                           threads_argument()}),
          "",
          predict};
}

Command evaluate_command() {
  return {"evaluate",
          "Score a model on rows whose targets are known",
          "--model DIR --data FILE... [--json]",
          "Example:\n  shardgp evaluate --model run --data test.csv",
          table_arguments({model_argument(), data_argument(), json_argument(), threads_argument()}),
          "",
          evaluate};
}

}  // namespace

std::vector<Command> model_commands() { return {predict_command(), evaluate_command()}; }

}  // namespace shardgp
