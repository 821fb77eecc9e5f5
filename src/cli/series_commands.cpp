#include "cli/launch.hpp"
#include "cli/progress.hpp"
#include "cli/shared_options.hpp"
#include "series/file_operations.hpp"
#include "series/fit.hpp"

namespace shardgp {
namespace {

// Returns the options of a command that reads a series: its `own`, followed by those that say where
// the series is.
OptionTable with_source(const OptionTable& own) {
  OptionTable source = series::source_options();
  for (Option& option : source) option.is_required = option.name == "data";
  return concatenate({own, source});
}

series::FileRequest request_of(const Invocation& call) {
  check_launch(call, 1);
  return {call.value("model").text(), call.value("out").text(),
          call.value.offers("refit") && call.value("refit").flag()};
}

Observer observer_of(const Invocation& call) {
  Observer observer{.warn = call.console.warnings()};
  if (!is_stream(call.given.at("out"))) observer.notice = call.console.notices();
  return observer;
}

int run_fit(const Invocation& call) {
  const series::FitOptions options = series::read_fit_options(
      job_option_values(call, series::fit_options(), series::read_fit_options));
  check_launch(call, 1);
  ProgressTable table(call.console);
  const series::FitResult result = series::fit(options, call.team, table.observer());
  return conclude_job(call.console, result, options.job.out,
                      result.model ? series::model_text(*result.model) : "");
}

int run_impute(const Invocation& call) {
  series::impute_file(request_of(call), series::read_source(call.value),
                      call.value("report").text(), call.team, observer_of(call));
  return 0;
}

int run_denoise(const Invocation& call) {
  OptionMap for_fit = call.given;
  for (const char* own : {"model", "out", "refit"}) for_fit.erase(own);
  for_fit["noise"] = call.value("noise").text();
  series::denoise_file(request_of(call), series::read_fit_options(for_fit), call.team,
                       observer_of(call));
  return 0;
}

int run_synthesize(const Invocation& call) {
  series::synthesize_file(request_of(call), call.value("seconds").number(1e15),
                          series::read_rate(call.value), read_seed(call.value), call.team,
                          observer_of(call));
  return 0;
}

}  // namespace

std::vector<Command> series_commands() {
  const Option model = required(model_option());
  const Option out = out_option(
      "The file to write: a sound (.wav, .flac and others), or a table (.csv or .h5) with the mean "
      "and the variance of each sample.");
  const Option seconds = required(
      {.name = "seconds",
       .placeholder = "T",
       .fallback = "",
       .help = "The length to write. If the model has no rate, it is a number of samples."});
  return {
      {"series fit", "Learn the spectrum of a sound or a regularly sampled series",
       "--data FILE --out DIR [--gaps FILE] [options]",
       "Example:\n  mpirun -np 2 shardgp series fit --data speech.wav --gaps gaps.csv --out run",
       with_config(series::fit_options()), "", run_fit},
      {"series impute", "Fill the gaps and missing values of a series",
       "--model DIR --data FILE [--gaps FILE] --out FILE",
       "Example:\n  shardgp series impute --model run --data speech.wav --gaps gaps.csv \\\n    "
       "--out filled.wav",
       with_source({model, out, series::refit_option(), series::report_option()}), "", run_impute},
      {"series denoise", "Remove white noise from a series", "--data FILE --out FILE [--model DIR]",
       "Without --model, a model is fitted first.\n\nExample:\n  shardgp series denoise --data "
       "noisy.wav --out clean.wav",
       with_source({model_option(), out, series::noise_option("floor"), series::refit_option()}),
       "", run_denoise},
      {"series synthesize",
       "Draw a new series from a model",
       "--model DIR --seconds T --out FILE",
       "Example:\n  shardgp series synthesize --model run --seconds 60 --out rain.wav",
       {model, seconds,
        out_option("A sound file, or a table in which the column mean holds the draw."),
        seed_option("Seed for the draw."), series::rate_option()},
       "",
       run_synthesize}};
}

}  // namespace shardgp
