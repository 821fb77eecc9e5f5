#include "series/options.hpp"
#include "options/table_options.hpp"

namespace shardgp::series {
namespace {

using enum Option::Scope;
using enum Option::Form;

OptionTable without(OptionTable table, const Names& names) {
  std::erase_if(table,
                [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
  return table;
}

OptionTable own_fit_options() {
  return {
      {"components", "Q", "40", model, value, "The number of components in the spectral mixture."},
      {"block", "N", "auto", model, value,
       "Samples per block. Each block is conditioned on the one before. With auto it is 256, or 16 "
       "ms of sound if that is longer."},
      noise_option("learned"),
      {"steps", "N", "300", kept, value, "Train up to step N."},
      {"batch-size", "B", "32", model, value, "Pairs of blocks per step, over all ranks together."},
      {"learning-rate", "R", "0.1", model, value, "Adam's learning rate before it decays."},
      seed_option()};
}

}  // namespace

OptionTable source_options() {
  const OptionTable own = {
      {"data", "FILE...", "", kept, paths, "A sound file, or tables with one row per sample."},
      {"target", "A,B", "", kept, list,
       "The channels or columns to use. By default, every channel of a sound, "
       "or the last column of a table."},
      {"gaps", "FILE", "", kept, path,
       "A table with the columns start,length, in samples counted from 0. The "
       "samples in these gaps are never read."},
      {"time", "COLUMN|none", "auto", kept, value,
       "A table's column of time stamps, which must be evenly spaced."},
      rate_option()};
  return concatenate(
      {with_topic("The series", own), without(reading_options(), {"target-data", "drop-missing"})});
}

SeriesSource read_source(const OptionReader& given) {
  return {read_table_files(given), given("target").list(), {},
          given("time").text(),    read_rate(given),       given("gaps").text()};
}

Option rate_option() {
  return {"rate", "HZ",  "auto",
          kept,   value, "Samples per second, where neither the data nor the model records that."};
}

std::optional<double> read_rate(const OptionReader& given) {
  return given("rate").number_or_auto(1e12);
}

Option noise_option(const std::string& fallback) {
  return {"noise",
          "SD|floor|learned",
          fallback,
          model,
          value,
          "The level of the white noise: a standard deviation, the floor of the recording's "
          "spectrum, or what the model learns."};
}

Noise read_noise(const OptionReader& given) {
  const std::string word = lowercase(given("noise").text());
  if (word == "learned" || word == "floor") return {word == "learned", std::nullopt};
  if (!parse_number(word)) given("noise").refuse("floor, learned or a standard deviation");
  return {false, given("noise").number(1e100)};
}

Option refit_option() {
  return {"refit",
          "true|false",
          "true",
          launch,
          value,
          "Whether to refit the model locally, around each gap or to each pair of blocks. Use "
          "false for a stationary series."};
}

Option report_option() {
  return {"report",
          "FILE",
          "",
          launch,
          path,
          "Also write an HTML page with the spectrum, and with the waveform around each gap."};
}

const OptionTable& fit_options() {
  static const OptionTable table = common_first(
      concatenate({source_options(), with_topic("The model and its training", own_fit_options()),
                   without(job_options(), {"threads", "group-size", "profile"})}),
      {"data", "out", "gaps", "resume", "overwrite"});
  return table;
}

FitOptions read_fit_options(const OptionMap& given) {
  const OptionReader reader(fit_options(), given);
  OptimizerOptions optimizer;
  optimizer.steps = reader("steps").integer_or_auto(0);
  optimizer.batch_size = reader("batch-size").integer_or_auto(1);
  optimizer.learning_rate = reader("learning-rate").number_or_auto(1e6);
  optimizer.natural = false;  // A series model has no variational distribution q.
  return {.given = given,
          .source = read_source(reader),
          .block = reader("block").integer_or_auto(8, Layout::most_block),
          .components = reader("components").integer(1, Layout::most_components),
          .noise = read_noise(reader),
          .optimizer = optimizer,
          .resources = read_resource_options(reader),
          .job = read_job_options(reader),
          .seed = read_seed(reader)};
}

}  // namespace shardgp::series
