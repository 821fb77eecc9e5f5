#pragma once

#include "core/parameters.hpp"
#include "data/batches.hpp"
#include "engine/engine.hpp"
#include "job/trainer.hpp"
#include "trainers/options.hpp"

namespace shardgp {

/// What a trainer works with. All that it refers to must outlive the trainer.
struct TrainerSetup {
  const OptimizerOptions& options;
  Engine& engine;
  Batches& batches;
  Team& team;
  Notify notice;
  Vector mask;          ///< 1 for each element of θ that may move, and otherwise 0.
  Index rows;           ///< The number of observations in the whole table.
  Slice inducing = {};  ///< Where θ holds the inducing inputs.
  Index inner_latents =
      0;  ///< How many of the latent functions, from the first on, belong to inner layers.
  bool may_lower_jitter = false;
  /// The noise variance at a θ. It is empty unless the likelihood is Gaussian.
  std::function<double(const Vector&)> noise = {};
};

/// Takes one batch per step. θ moves by Adam, and q by natural gradients or by Adam.
std::unique_ptr<Trainer> make_minibatch_trainer(TrainerSetup setup);

/// Moves θ by L-BFGS, with all rows in every evaluation.
std::unique_ptr<Trainer> make_lbfgs_trainer(TrainerSetup setup);

}  // namespace shardgp
