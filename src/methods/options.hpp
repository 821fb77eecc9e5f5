#pragma once

#include "model/specification.hpp"
#include "trainers/options.hpp"

namespace shardgp {

constexpr Index most_inducing = 8192;

/// Where a new model starts.
struct StartOptions {
  std::optional<Index> inducing;
  std::string inducing_init;
  std::string inducing_file;
  std::string init_from;
  std::optional<double> jitter;
};

/// What a method is told.
struct ModelOptions {
  Design design;  ///< Its method may be `auto`, its sizes are 0 for `auto`, and its m is not set.
  StartOptions start;
  OptimizerOptions optimizer;
};

/// The options behind those, with the own options of every method.
OptionTable model_options();
ModelOptions read_model_options(const OptionReader& given);

/// Refuses a likelihood, a bound or another method's option that the chosen method cannot use.
void check_method(const ModelOptions& options, const OptionMap& given);

}  // namespace shardgp
