#pragma once

#include <map>
#include <optional>
#include <span>

#include "model/specification.hpp"
#include "tables/table.hpp"

namespace shardgp {

constexpr Index most_inducing = 8192;
constexpr Index most_exact_rows = 10'000;
constexpr Index most_layers = 10;
constexpr Index most_width = 100;
constexpr Index most_samples = 1000;

/// Options as users give them: keys without dashes, and values as text.
using OptionMap = std::map<std::string, std::string>;

/// The options of `train`, checked. docs/command-line.md says what they mean.
struct TrainOptions {
  TableFiles data;
  std::string out;
  Names targets;
  Names features;
  Names ignore;
  Names categorical;
  Names transforms;
  bool standardize = true;

  Design design;  ///< its method may be "auto", its sizes are 0 for auto, and its m is not set
  std::optional<Index> inducing;
  std::string inducing_init;
  std::string inducing_file;
  std::string init_from;
  Names fix;
  std::optional<double> jitter;

  std::optional<Index> steps;
  std::optional<Index> batch_size;
  bool natural = true;
  std::optional<double> learning_rate;
  std::optional<double> natural_step;
  std::optional<Index> hyper_every;
  std::uint64_t seed = 0;
  std::string validation;
  std::optional<double> holdout;
  Index patience = 0;

  bool mixed_precision = false;
  int threads = 1;
  std::optional<Index> memory;
  std::string scratch;
  std::optional<Index> checkpoint_steps;
  std::optional<double> checkpoint_seconds;
  std::optional<double> max_seconds;
  bool profile = false;
  bool resume = false;
  bool overwrite = false;

  /// Whether any option that only svgp uses is set.
  [[nodiscard]] bool asks_for_minibatches() const {
    return batch_size || !natural || learning_rate || natural_step || hyper_every ||
           mixed_precision;
  }
};

class OptionValue;

/// One row of the table from which the command line, its help and config files are all made.
struct Option {
  /// What `--resume` does with it.
  enum class Scope {
    model,  ///< it is taken from the checkpoint, and may not change
    kept,   ///< it is taken from the checkpoint, unless it is given again
    launch  ///< it holds for one launch
  };
  enum class Form { value, list, path, paths, flag };

  const char* name;
  const char* placeholder;
  const char* fallback;
  Scope scope;
  Form form;
  const char* help;
  void (*read)(TrainOptions& options, const OptionValue& value);  ///< may be null

  /// As given, or else the default.
  [[nodiscard]] OptionValue value_in(const OptionMap& settings) const;
};

using OptionTable = std::span<const Option>;

OptionTable train_options();

/// Those of them that say how a table is read.
OptionTable reading_options();
Names method_names();

/// Refuses an unknown key, naming the `place` where it was found.
const Option& find_option(const std::string& key, const std::string& place,
                          OptionTable table = train_options());

/// Checks each value by itself. Keys that are not given take their defaults.
TrainOptions read_options(const OptionMap& settings, OptionTable table = train_options());

}  // namespace shardgp
