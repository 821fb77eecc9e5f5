#include "cli/help.hpp"
#include "cli/launch.hpp"
#include "cli/model_text.hpp"
#include "cli/progress.hpp"
#include "cli/shared_options.hpp"
#include "job/run_files.hpp"
#include "kernels/catalogue.hpp"
#include "methods/candidates.hpp"
#include "methods/description.hpp"
#include "sweep/best.hpp"
#include "sweep/sweep.hpp"

namespace shardgp {
namespace {

// Suggests the command that tells how well the model predicts rows that it has not seen.
std::string next_step(const TrainOptions& options, Index rows) {
  constexpr Index most_rows_to_refit = 5000;
  const std::string evaluate = "shardgp evaluate --model " + shell_word(options.job.out);
  const std::string config = shell_word((Path(options.job.out) / run_file::config).string());
  std::string command = evaluate + " --data TEST_TABLE";
  if (!options.validation.file.empty()) {
    command = fmt::format("{} --data {}", evaluate, shell_word(options.validation.file));
  } else if (options.data.holdout) {
    command = evaluate + " --held-out --data";
    for (const std::string& path : options.data.files.paths) command += ' ' + shell_word(path);
  } else if (rows <= most_rows_to_refit) {
    command = "shardgp cross-validate --config " + config;
  }
  return fmt::format("Next, check it on rows that it has not seen:\n  {} --report report.html",
                     command);
}

int run_training(const Invocation& call) {
  const TrainOptions options =
      read_train_options(job_option_values(call, train_options(), read_train_options));
  check_launch(call, options.resources.threads);
  ProgressTable table(call.console);
  const TrainingResult result = train_or_choose(options, call.team, table.observer());
  const int code = conclude_job(call.console, result, options.job.out,
                                result.model ? model_text(describe(*result.model)) : "");
  if (result.finished && result.model) call.console.say(next_step(options, result.model->rows));
  return code;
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
  const OptionMap given = job_option_values(call, train_options(), read_train_options);
  check_launch(call, read_threads({train_options(), given}));
  const Sweep result = sweep(given, call.team, {call.console.notices(), call.console.warnings()});
  if (!result.trials.empty()) call.console.say(sweep_text(result));
  if (!result.finished) {
    call.console.say("\nStopped, with a checkpoint. Add --resume to continue.");
    return exit_stopped;
  }
  call.console.say(fmt::format("\n{}\nThe table and its plot are sweep.csv and sweep.svg in {}.",
                               result.advice(), given.at("out")));
  return 0;
}

}  // namespace

Command train_command() {
  return {
      "train",
      "Train a model on a table",
      "--data FILE... --out DIR [options]",
      fmt::format("Kernels, which can be combined with +, * and brackets:\n{}\nLikelihoods:\n{}\n"
                  "Example:\n  mpirun -np 4 shardgp train --data train.csv --out run",
                  wrapped("", join(kernel_names()), 2), wrapped("", join(likelihood_names()), 2)),
      with_config(train_options()),
      "",
      run_training};
}

Command sweep_command() {
  OptionTable options = with_config(train_options());
  for (Option& option : options) {
    if (option.name == "inducing") {
      option = required({.name = option.name,
                         .placeholder = "M,M,...",
                         .fallback = "",
                         .help = "The numbers of inducing points to try.",
                         .topic = option.topic});
    } else if (option.name == "method") {
      std::erase(option.choices, best_method);
      option.help = "The methods to try: one or several of " + join(option.choices) + '.';
      option.topic = options.front().topic;
    } else if (option.name == "holdout") {
      option.fallback = "0.1, unless --validation is given";
    } else if (option.name == "out") {
      option.help = "The folder for the results, and for one run of each method and size.";
    }
  }
  return {"sweep",
          "Compare held-out error and time over methods and sizes",
          "--data FILE... --out DIR --inducing M,M,... [options]",
          "Example:\n  shardgp sweep --data train.csv --out sweep --inducing 32,64,128,256 \\\n    "
          "--method sgpr,svgp",
          options,
          "",
          run_sweep};
}

}  // namespace shardgp
