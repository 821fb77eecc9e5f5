#pragma once

#include "options/option.hpp"

namespace shardgp {

/// How a model is optimised. An empty value means that the trainer chooses.
struct OptimizerOptions {
  std::optional<Index> steps;
  Names fix;               ///< The groups of parameters that stay at their starting values.
  bool has_priors = true;  ///< Whether the hyperparameters have the weak priors of `Hyperprior`.

  // Only minibatch training uses the rest.
  std::optional<Index> batch_size;
  bool scales_batch = false;  ///< Whether `--batch-size` is `scaled`.
  Index cores = 1;            ///< The threads of all ranks, for which the batch is then scaled.
  bool natural = true;        ///< Whether q is updated by natural gradients rather than by Adam.
  std::optional<double> learning_rate;
  std::optional<double> natural_step;
  std::optional<Index> hyper_every;
  bool mixed_precision = false;

  /// Returns whether any option is given that only a minibatch optimiser has.
  [[nodiscard]] bool tunes_steps() const {
    return !natural || learning_rate || natural_step || hyper_every || mixed_precision;
  }
  [[nodiscard]] bool asks_for_minibatches() const { return batch_size || tunes_steps(); }
};

OptionTable optimizer_options();
OptimizerOptions read_optimizer_options(const OptionReader& given);

}  // namespace shardgp
