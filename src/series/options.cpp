#include "series/options.hpp"

#include "options/option_value.hpp"

namespace shardgp::series {
namespace {

using enum Option::Scope;
using enum Option::Form;

// One of train's options, with another default or meaning.
Option borrowed(const char* name, const char* fallback = nullptr, const char* help = nullptr) {
  Option option = find_option(name, "");
  if (fallback != nullptr) option.fallback = fallback;
  if (help != nullptr) option.help = help;
  return option;
}

std::vector<Option> make_table() {
  std::vector<Option> table = {
      borrowed("data", "", "a sound file, or CSV or HDF5 files with a row for each sample"),
      borrowed("target", "",
               "channels or columns (default: every channel of a sound, or a table's last column)"),
      {"gaps", "FILE", "", kept, path,
       "a table of start,length in samples, counted from 0; what they hold is never read", nullptr},
      {"time", "COLUMN|none", "auto", kept, value,
       "a table's column of time stamps, which must be evenly spaced", nullptr},
      {"rate", "HZ", "auto", kept, value, "samples a second, if the file does not say", nullptr}};
  for (const char* name : {"delimiter", "decimal", "header", "datasets", "missing", "out"})
    table.push_back(borrowed(name));
  table.insert(
      table.end(),
      {{"components", "Q", "40", model, value, "of the spectral mixture", nullptr},
       {"block", "N", "auto", model, value,
        "samples in a block of the chain; auto is 256, or 16 ms if that is more", nullptr},
       {"noise", "SD|floor|learned", "learned", model, value,
        "the white noise: its standard deviation, the spectrum's floor, or learned", nullptr},
       borrowed("steps", "300"),
       borrowed("batch-size", "32", "pairs of blocks a step, over all ranks"),
       borrowed("learning-rate", "0.1", "Adam's highest rate")});
  for (const char* name :
       {"seed", "memory", "scratch", "checkpoint-every", "max-time", "resume", "overwrite"})
    table.push_back(borrowed(name));
  return table;
}

}  // namespace

OptionTable fit_options() {
  static const std::vector<Option> table = make_table();
  return table;
}

OptionTable origin_options() {
  return {fit_options().data(), &find_option("out", "", fit_options())};
}

FitOptions read_fit_options(const OptionMap& settings) {
  const auto given = [&](const char* name) {
    return find_option(name, "", fit_options()).value_in(settings);
  };
  FitOptions options;
  options.run = read_options(settings, fit_options());
  options.run.natural = false;  // there is no q
  options.origin = {options.run.data,
                    options.run.targets,
                    {},
                    given("time").text(),
                    given("rate").unless_auto(&OptionValue::number, 1e12, false),
                    given("gaps").text()};
  options.block = given("block").unless_auto(&OptionValue::integer, Index{8}, Layout::most_block);
  options.components = given("components").integer(1, Layout::most_components);
  const std::string noise = lowercase(given("noise").text());
  options.noise.is_learned = noise == "learned";
  if (noise != "learned" && noise != "floor")
    options.noise.deviation = given("noise").number(1e100);
  return options;
}

}  // namespace shardgp::series
