#include "cli/arguments.hpp"
#include "cli/launch.hpp"
#include "cli/model_text.hpp"
#include "cli/progress.hpp"
#include "kernels/catalogue.hpp"
#include "sweep/sweep.hpp"

namespace shardgp {
namespace {

int run_training(const Invocation& call) {
  const OptionMap settings = job_settings(call, train_options());
  check_launch(call, read_options(settings).threads);
  ProgressTable table(call.console);
  const auto show = [&](const Progress& at) {
    table.add(at);
    return true;
  };
  const Run run = train_on_files(
      settings, {show, call.team.stop(), call.console.notices(), call.console.warnings()},
      &call.team.reducer());
  const Json summary = Json::parse(run.summary());
  return conclude_job(call.console, summary, settings.at("out"),
                      run.finished() ? model_text(summary) : "");
}

std::string sweep_text(const Sweep& result) {
  std::string text = fmt::format("\n{:<8} {:>8} {:>9}", "method", "inducing", "time");
  for (const auto& [name, value] : result.trials[0].targets[0].second)
    text += fmt::format(" {:>11}", name);
  for (const Trial& trial : result.trials) {
    for (const auto& [target, metrics] : trial.targets) {
      text += fmt::format("\n{:<8} {:>8} {:>9}", trial.method, trial.inducing,
                          duration_text(trial.seconds));
      for (const auto& [name, value] : metrics) text += fmt::format(" {:>11.5g}", value);
      if (trial.targets.size() > 1) text += "  " + shown(target);
    }
  }
  return text;
}

int run_sweep(const Invocation& call) {
  const OptionMap settings = job_settings(call, train_options());
  check_launch(call, static_cast<int>(call.value("threads", "1").integer(1, 1024)));
  const Sweep result =
      sweep(settings, call.team, {call.console.notices(), call.console.warnings()});
  if (!result.trials.empty()) call.console.say(sweep_text(result));
  if (!result.finished) {
    call.console.say("\nStopped, with a checkpoint. Add --resume to continue.");
    return exit_stopped;
  }
  call.console.say(fmt::format("\n{}\nThe table and its plot are sweep.csv and sweep.svg in {}.",
                               result.advice(), settings.at("out")));
  return 0;
}

}  // namespace

Command train_command() {
  return {"train",
          "Train a model on a table",
          "--data FILE... --out DIR [options]",
          fmt::format("Kernels, joined by +, * and brackets:\n  {}\nLikelihoods:\n  {}\n\n"
                      "Example:\n  mpirun -np 4 shardgp train --data train.csv --out run",
                      join(kernel_names()), join(likelihood_names())),
          job_arguments(train_options()),
          "",
          run_training};
}

Command sweep_command() {
  std::vector<Argument> arguments = job_arguments(train_options());
  for (Argument& argument : arguments) {
    if (argument.name == "inducing")
      argument = {"inducing", "M,M,...", "the numbers of inducing points to try", "", true};
    if (argument.name == "method") argument.help = "one or several of " + argument.help;
    if (argument.name == "holdout") argument.fallback = "0.1, unless there is --validation";
  }
  return {"sweep",
          "Compare held-out error and time over sizes and methods",
          "--data FILE... --out DIR --inducing M,M,... [train's options]",
          "Example:\n  shardgp sweep --data train.csv --out sweep --inducing 32,64,128,256 "
          "--method sgpr,svgp",
          arguments,
          "",
          run_sweep};
}

}  // namespace shardgp
