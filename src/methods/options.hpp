#pragma once

#include "model/specification.hpp"
#include "trainers/options.hpp"

namespace shardgp {

constexpr Index most_inducing = 16'384;

/// The options that set a new model's starting values.
struct StartOptions {
  std::optional<Index> inducing;
  std::string inducing_init;
  std::string inducing_file;
  std::string init_from;
  std::optional<double> jitter;
  std::optional<Index> restarts;
  std::string input_transform;
  bool is_kernel_open = false;  ///< whether the user left the kernel to the method
};

/// The options that a method receives.
struct ModelOptions {
  /// At this stage the method may still be `auto`, a size of 0 stands for `auto`, and the number of
  /// inducing points is not set.
  Design design;
  StartOptions start;
  OptimizerOptions optimizer;
  bool uses_gpu = false;
  bool correlates = false;  ///< whether `--outputs` is correlated
  std::optional<Index> latents = {};
};

/// Returns the options for `ModelOptions`, including those that are specific to one method.
OptionTable model_options();
ModelOptions read_model_options(const OptionReader& given);

/// Refuses a likelihood or a bound that the chosen method cannot use, options that belong to
/// another method, and a method that the device cannot run.
void check_method(const ModelOptions& options, const OptionMap& given);

}  // namespace shardgp
