#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "cli/model_text.hpp"
#include "cli/progress.hpp"
#include "kernels/catalogue.hpp"
#include "train/settings.hpp"

namespace shardgp {
namespace {

// The command line wins over the config file, whose values must be valid all the same.
Settings gather_settings(const Invocation& call) {
  Settings settings = call.given;
  if (settings.erase("config") == 0) return settings;
  const std::string path = call.given.at("config");
  Settings from_file;
  call.team.each([&] { from_file = read_config(path); });
  try {
    read_options(from_file);
  } catch (const Error& error) {
    fail(error.fault(), "{}: {}", path, error.what());
  }
  if (settings.contains("resume")) from_file.erase("overwrite");
  if (settings.contains("overwrite")) from_file.erase("resume");
  settings.merge(from_file);
  return settings;
}

int run(const Invocation& call) {
  const Console& console = call.console;
  const Settings settings = gather_settings(call);
  const TrainOptions options = read_options(settings);
  if (options.out.empty()) fail(Fault::options, "--out is missing; name a folder for the run");
  check_launch(call, options.threads);

  ProgressTable table(console);
  const Training outcome = train(settings, call.team,
                                 {console.notices(), console.warnings(),
                                  [&](const StepRecord& record) { table.add(record); }});

  if (outcome.profile) console.print(profile_table(*outcome.profile));
  if (!outcome.finished || !outcome.model) {
    console.say(
        fmt::format("\nStopped at step {}, with a checkpoint in {}. Add --resume to continue.",
                    outcome.steps, options.out));
    return exit_stopped;
  }
  console.print('\n' + model_text(*outcome.model));
  console.say(fmt::format("\nFinished at step {} after {} on {} rank{}. The model is in {}.",
                          outcome.steps, duration_text(outcome.total_seconds), outcome.ranks,
                          outcome.ranks == 1 ? "" : "s", options.out));
  return 0;
}

}  // namespace

Command train_command() {
  std::vector<Argument> arguments = {
      {"config", "FILE", "an INI file with these options as its keys; the command line wins"}};
  for (const Option& option : train_options()) {
    arguments.push_back({option.name, option.placeholder, option.help,
                         option.form == Option::Form::flag ? "" : option.fallback, false,
                         option.form == Option::Form::paths});
  }
  return {"train",
          "Train a model on a table",
          "--data FILE... --out DIR [options]",
          fmt::format("Kernels, joined by +, * and brackets:\n  {}\nLikelihoods:\n  {}\n\n"
                      "Example:\n  mpirun -np 4 shardgp train --data train.csv --out run",
                      join(kernel_names()), join(likelihood_names())),
          arguments,
          "",
          run};
}

}  // namespace shardgp
