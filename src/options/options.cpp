#include "options/options.hpp"

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "kernels/catalogue.hpp"
#include "likelihoods/catalogue.hpp"
#include "options/option_value.hpp"

namespace shardgp {
namespace {

using enum Option::Scope;
using enum Option::Form;
using O = TrainOptions&;
using V = const OptionValue&;

std::optional<Index> count_or_auto(V v, Index least, Index most = OptionValue::unlimited) {
  return v.unless_auto(&OptionValue::integer, least, most);
}

std::optional<double> number_or_auto(V v, double most, bool zero = false) {
  return v.unless_auto(&OptionValue::number, most, zero);
}

void read_delimiter(O o, V v) {
  const std::map<std::string, char> known = {{"auto", 0},   {"comma", ','}, {"semicolon", ';'},
                                             {"tab", '\t'}, {"\\t", '\t'},  {"space", ' '},
                                             {"bar", '|'}};
  for (const auto& [name, mark] : known) {
    if (lowercase(v.text()) != name && v.text() != std::string(1, mark)) continue;
    o.data.reading.delimiter = mark;
    return;
  }
  v.refuse("one of auto, comma, semicolon, tab, space, bar");
}

void read_decimal(O o, V v) {
  const bool is_mark = v.text() == "." || v.text() == ",";
  const std::string word = is_mark ? v.text() : v.choice({"auto", "point", "comma"});
  o.data.reading.decimal = word == "auto" ? '\0' : word == "comma" || word == "," ? ',' : '.';
}

void read_header(O o, V v) {
  const bool none = lowercase(v.text()) == "none" || parse_flag(v.text()) == false;
  o.data.reading.header_line = none ? 0 : parse_flag(v.text()) ? 1 : count_or_auto(v, 1);
}

void read_kernel(O o, V v) {
  check_kernel(Expression::parse("--kernel", v.text()));
  o.design.kernel = v.text();
}

void read_likelihood(O o, V v) {
  // Building one checks its arguments.
  const Expression call = Expression::parse("--likelihood", v.text());
  Parameters unused;
  likelihood_kind(call).make(call, {&unused, 1, 1, 2, {}});
  o.design.likelihood = v.text();
}

void read_checkpoint_interval(O o, V v) {
  if (parse_number(v.text())) {
    o.checkpoint_steps = v.integer(1);
  } else {
    o.checkpoint_seconds = v.seconds();
  }
}

// clang-format off
constexpr auto train_table = std::to_array<Option>({
  {"data", "FILE...", "", kept, paths, "CSV or HDF5 files, read as one table",
   [](O o, V v) { o.data.paths = v.list(); }},
  {"target-data", "FILE...", "", kept, paths, "the targets of the same rows, if they are in files of their own",
   [](O o, V v) { o.data.beside = v.list(); }},
  {"delimiter", "NAME", "auto", kept, value, "between cells: comma, semicolon, tab, space or bar",
   read_delimiter},
  {"decimal", "point|comma", "auto", kept, value, "the decimal mark; the other may then group thousands",
   read_decimal},
  {"header", "LINE|none", "auto", kept, value, "the number of the line with the columns' names",
   read_header},
  {"datasets", "A,B", "", kept, list, "the datasets or groups of an HDF5 file to read (default: all)",
   [](O o, V v) { o.data.reading.datasets = v.list(); }},
  {"missing", "A,B", "", kept, list, "cells that mark a missing value, beside empty ones, NA and NaN",
   [](O o, V v) { o.data.reading.missing = v.list(); }},
  {"drop-missing", "", "false", kept, flag, "leave out and count the rows with missing values",
   [](O o, V v) { o.data.reading.drops_missing = v.flag(); }},
  {"out", "DIR", "", launch, path, "the run's folder",
   [](O o, V v) { o.out = v.text(); }},
  {"target", "A,B", "", kept, list, "columns to predict, by name or by number from 1 (default: the last)",
   [](O o, V v) { o.targets = v.list(); }},
  {"features", "A,B", "", kept, list, "columns to predict from (default: all others)",
   [](O o, V v) { o.features = v.list(); }},
  {"ignore", "A,B", "", kept, list, "columns to leave out",
   [](O o, V v) { o.ignore = v.list(); }},
  {"categorical", "A,B", "", model, list, "columns to take as categories, even if they hold numbers",
   [](O o, V v) { o.categorical = v.list(); }},
  {"transform", "none|log", "none", model, list, "model the logarithm of a positive target; one word, or one for each target",
   [](O o, V v) { o.transforms = v.choices({"none", "log"}); }},
  {"standardize", "true|false", "true", model, value, "centre and scale the columns internally",
   [](O o, V v) { o.standardize = v.flag(); }},

  {"method", "NAME", "auto", model, value, "auto, svgp, sgpr, fitc, dtc, pep, exact or deep",
   [](O o, V v) { o.design.method = v.choice(method_names()); }},
  {"bound", "standard|tight", "standard", model, value, "the lower bound of sgpr and Gaussian svgp",
   [](O o, V v) { o.design.bound = v.choice({"standard", "tight"}); }},
  {"pep-alpha", "A", "0.5", model, value, "the power of pep: near 0 it is sgpr, and at 1 fitc",
   [](O o, V v) { o.design.pep_alpha = v.number(1); }},
  {"layers", "L", "auto", model, value, "deep: the number of layers; auto is 2",
   [](O o, V v) { o.design.layers = count_or_auto(v, 1, most_layers).value_or(0); }},
  {"width", "W", "auto", model, value, "deep: functions in each inner layer; auto is the number of features, up to 30",
   [](O o, V v) { o.design.width = count_or_auto(v, 1, most_width).value_or(0); }},
  {"samples", "S", "auto", model, value, "deep: draws through the layers for each row of a batch; auto is 2",
   [](O o, V v) { o.design.samples = count_or_auto(v, 1, most_samples).value_or(0); }},
  {"kernel", "EXPR", "matern52", model, value, "such as 'rbf(lengthscale=[1,3])' or 'rbf * periodic(period=1) + linear'",
   read_kernel},
  {"likelihood", "EXPR", "gaussian", model, value, "such as 'student-t(df=4)', bernoulli or poisson",
   read_likelihood},
  {"mean", "zero|constant|linear", "constant", model, value, "the prior mean",
   [](O o, V v) { o.design.mean = v.choice({"zero", "constant", "linear"}); }},
  {"inducing", "M", "auto", model, value, "the number of inducing points; auto is 256, or 128 in each layer of a deep model",
   [](O o, V v) { o.inducing = count_or_auto(v, 1, most_inducing); }},
  {"inducing-init", "kmeans|greedy|random", "kmeans", model, value, "how they start",
   [](O o, V v) { o.inducing_init = v.choice({"greedy", "kmeans", "random"}); }},
  {"inducing-file", "FILE", "", model, path, "a table of their starting inputs",
   [](O o, V v) { o.inducing_file = v.text(); }},
  {"init-from", "MODEL", "", model, path, "start from a trained model, on new data or with more inducing points",
   [](O o, V v) { o.init_from = v.text(); }},
  {"fix", "GROUPS", "", model, list, "hold any of kernel, likelihood, inducing and mean at their start",
   [](O o, V v) { o.fix = v.choices({"kernel", "likelihood", "inducing", "mean"}); }},
  {"jitter", "J", "auto", model, value, "added to Kmm's diagonal, and raised if need be; auto starts at 1e-6 and may also fall",
   [](O o, V v) { o.jitter = number_or_auto(v, 1e6, true); }},

  {"steps", "N", "auto", kept, value, "train to step N; auto trains until converged",
   [](O o, V v) { o.steps = count_or_auto(v, 0); }},
  {"batch-size", "B", "auto", model, value, "svgp: rows a step, over all ranks; auto starts at 1024, or 4M if that is more, and doubles twice",
   [](O o, V v) { o.batch_size = count_or_auto(v, 1); }},
  {"optimizer", "natural|adam", "natural", model, value, "svgp: how q(u) moves",
   [](O o, V v) { o.natural = v.choice({"natural", "adam"}) == "natural"; }},
  {"learning-rate", "R", "auto", model, value, "svgp: Adam's highest rate; auto is 0.04",
   [](O o, V v) { o.learning_rate = number_or_auto(v, 1e6); }},
  {"natural-step", "G", "auto", model, value, "svgp: the natural gradient's longest step; auto is 0.1, or 1 for Gaussian noise on all rows",
   [](O o, V v) { o.natural_step = number_or_auto(v, 1); }},
  {"hyper-every", "K", "auto", model, value, "svgp: move Z and the hyperparameters on every Kth step; auto is 1",
   [](O o, V v) { o.hyper_every = count_or_auto(v, 1); }},
  {"precision", "double|mixed", "double", model, value, "svgp: mixed multiplies in float32, for as long as that is accurate",
   [](O o, V v) { o.mixed_precision = v.choice({"double", "mixed"}) == "mixed"; }},
  {"seed", "S", "0", model, value, "of all random choices",
   [](O o, V v) { o.seed = v.integer(0); }},
  {"validation", "FILE", "", kept, path, "held-out rows, for the log, the history and early stopping",
   [](O o, V v) { o.validation = v.text(); }},
  {"holdout", "FRACTION", "none", model, value, "hold out this share of the table's rows, as validation rows",
   [](O o, V v) { o.holdout = number_or_auto(v, 0.9); }},
  {"patience", "N", "10", model, value, "stop after N validations without a gain and keep the best model; 0 only reports",
   [](O o, V v) { o.patience = v.integer(0); }},

  {"threads", "T", "1", launch, value, "threads a rank",
   [](O o, V v) { o.threads = static_cast<int>(v.integer(1, 1024)); }},
  {"memory", "SIZE", "none", launch, value, "the memory of each rank, such as 2G; rows that do not fit beside the model, or into half of it, are streamed from disk",
   [](O o, V v) { o.memory = v.unless_auto(&OptionValue::bytes); }},
  {"scratch", "DIR", "", launch, path, "where a streamed shard is kept (default: the run's folder)",
   [](O o, V v) { o.scratch = v.text(); }},
  {"checkpoint-every", "N|TIME", "1m", launch, value, "steps, such as 500, or a duration, such as 30s or 10m",
   read_checkpoint_interval},
  {"max-time", "TIME", "none", launch, value, "stop with a checkpoint and exit code 75 after this long, such as 2h",
   [](O o, V v) { o.max_seconds = v.unless_auto(&OptionValue::seconds); }},
  {"profile", "", "false", launch, flag, "report where the time went",
   [](O o, V v) { o.profile = v.flag(); }},
  {"resume", "", "false", launch, flag, "continue the run in DIR, or start one if there is none",
   [](O o, V v) { o.resume = v.flag(); }},
  {"overwrite", "", "false", launch, flag, "replace the run in DIR",
   [](O o, V v) { o.overwrite = v.flag(); }},
});
// clang-format on

}  // namespace

OptionTable train_options() { return train_table; }

Names method_names() { return {"auto", "svgp", "sgpr", "fitc", "dtc", "pep", "exact", "deep"}; }

OptionTable reading_options() {
  return {&find_option("target-data", ""), &find_option("drop-missing", "") + 1};
}

const Option& find_option(const std::string& key, const std::string& place, OptionTable table) {
  Names known;
  for (const Option& option : table) {
    if (option.name == key) return option;
    known.emplace_back(option.name);
  }
  fail(Fault::options, "{}: unknown key {}; the keys are {}", place, shown(key), join(known));
}

TrainOptions read_options(const OptionMap& settings, OptionTable table) {
  for (const auto& [key, text] : settings) find_option(key, "the options", table);
  TrainOptions options = table.data() == train_table.data() ? TrainOptions() : read_options({});
  for (const Option& option : table) {
    if (option.read != nullptr) option.read(options, option.value_in(settings));
  }
  return options;
}

OptionValue Option::value_in(const OptionMap& settings) const {
  const auto given = settings.find(name);
  return {name, given != settings.end() ? given->second : fallback};
}

}  // namespace shardgp
