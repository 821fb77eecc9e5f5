#pragma once

#include "options/option.hpp"

namespace shardgp {

/// The cores or the GPUs of all ranks together.
struct Workers {
  Index count = 1;
  bool are_gpus = false;

  /// Returns the number of cores that want as large a batch. Eight for each GPU gives it 16 rows
  /// per inducing point, so that the rows are most of a step's arithmetic.
  [[nodiscard]] Index as_cores() const { return are_gpus ? 8 * count : count; }
  [[nodiscard]] std::string text() const { return count_of(count, are_gpus ? "GPU" : "core"); }
};

/// How a model is optimised. An empty value means that the trainer chooses.
struct OptimizerOptions {
  std::optional<Index> steps;
  Names fix;               ///< The groups of parameters that stay at their starting values.
  bool has_priors = true;  ///< Whether the hyperparameters have the weak priors of `Hyperprior`.

  // Only minibatch training uses the rest.
  std::optional<Index> batch_size;
  bool scales_batch = false;  ///< Whether `--batch-size` is `scaled`.
  Workers workers = {};       ///< What the batch is then scaled for.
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
