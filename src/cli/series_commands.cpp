#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/launch.hpp"
#include "cli/progress.hpp"
#include "series/fit.hpp"
#include "series/options.hpp"
#include "series/tasks.hpp"

// The commands for long time series.
namespace shardgp {
namespace {

Argument out_argument() {
  return {"out", "FILE", "sound (.wav, .flac, …), or mean,variance for each sample (.csv, .h5)", "",
          true};
}
Argument refit_argument() {
  return {"refit", "true|false",
          "refit the model to each neighbourhood; false suits a stationary series", "true"};
}

Argument shared(const char* name) {
  return argument_of(find_option(name, "", series::fit_options()));
}

// `own`, followed by the options that say where a series is.
std::vector<Argument> with_origin(std::vector<Argument> own) {
  for (const Option& option : series::origin_options()) {
    own.push_back(argument_of(option));
    own.back().required = own.back().name == "data";
  }
  return own;
}

series::Task task_of(const Invocation& call) {
  check_launch(call, 1);
  series::Task task{
      call.value("model").text(), {}, call.given.at("out"), call.value("refit", "true").flag()};
  for (const Option& option : series::fit_options()) {
    if (call.has(option.name)) task.fit[option.name] = call.given.at(option.name);
  }
  task.fit.erase("out");
  return task;
}

Observer observer_of(const Invocation& call) {
  Observer observer{.warn = call.console.warnings()};
  if (!is_stream(call.given.at("out"))) observer.notice = call.console.notices();
  return observer;
}

int fit(const Invocation& call) {
  const OptionMap settings = job_settings(call, series::fit_options());
  check_launch(call, 1);
  ProgressTable table(call.console);
  const auto [outcome, model] = series::fit(settings, call.team, table.observer());
  return conclude_job(call.console, Json::parse(outcome.summary), settings.at("out"),
                      model ? series::model_text(*model) : "");
}

int impute(const Invocation& call) {
  series::impute(task_of(call), call.value("report").text(), call.team, observer_of(call));
  return 0;
}

int denoise(const Invocation& call) {
  series::denoise(task_of(call), call.team, observer_of(call));
  return 0;
}

int synthesize(const Invocation& call) {
  series::synthesize(task_of(call), call.value("seconds").number(1e15), call.team,
                     observer_of(call));
  return 0;
}

}  // namespace

std::vector<Command> series_commands() {
  const Argument noise{"noise", "SD|floor|learned",
                       "its standard deviation; or the floor of the spectrum; or the model's",
                       "floor"};
  return {
      {"series fit", "Learn the spectrum of a sound or a regularly sampled series",
       "--data FILE --out DIR [--gaps FILE] [options]",
       "Example:\n  mpirun -np 2 shardgp series fit --data speech.wav --gaps gaps.csv --out run",
       job_arguments(series::fit_options()), "", fit},
      {"series impute", "Fill the gaps and missing values of a series",
       "--model DIR --data FILE [--gaps FILE] --out FILE",
       "Example:\n  shardgp series impute --model run --data speech.wav --gaps gaps.csv --out "
       "filled.wav",
       with_origin({model_argument(),
                    out_argument(),
                    refit_argument(),
                    {"report", "FILE",
                     "an HTML page with the spectrum, and the waveform around each gap"}}),
       "", impute},
      {"series denoise", "Take white noise out of a series", "--data FILE --out FILE [--model DIR]",
       "Without --model, one is fitted first.\n\n"
       "Example:\n  shardgp series denoise --data noisy.wav --out clean.wav",
       with_origin({model_argument(false), out_argument(), noise, refit_argument()}), "", denoise},
      {"series synthesize",
       "Draw a new series from a model",
       "--model DIR --seconds T --out FILE",
       "Example:\n  shardgp series synthesize --model run --seconds 60 --out rain.wav",
       {model_argument(),
        {"seconds", "T", "its length; in samples, if the model has no rate", "", true},
        out_argument(),
        shared("seed"),
        shared("rate")},
       "",
       synthesize}};
}

}  // namespace shardgp
