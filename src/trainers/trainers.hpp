#pragma once

#include "core/parameters.hpp"
#include "data/batches.hpp"
#include "engine/engine.hpp"
#include "job/trainer.hpp"
#include "objectives/hyperprior.hpp"
#include "trainers/options.hpp"

namespace shardgp {

/// Everything that a trainer needs. The objects that it refers to must outlive the trainer.
struct TrainerSetup {
  const OptimizerOptions& options;
  Engine& engine;
  Batches& batches;
  Team& team;
  Notify notice;
  Vector mask;          ///< 1 for each element of θ that may move, and otherwise 0.
  Index rows;           ///< The number of observations in the whole table.
  Slice inducing = {};  ///< Where θ holds the inducing inputs.
  /// The number of latent functions in inner layers. They come before those of the last layer.
  Index inner_latents = 0;
  bool may_lower_jitter = false;
  /// Returns the noise variance at a given θ. It is empty unless the likelihood is Gaussian.
  std::function<double(const Vector&)> noise = {};
  /// Returns how far each inducing input may move, as a multiple of its usual stride, given θ and
  /// a limit in standard deviations of its feature. It may be empty.
  std::function<Vector(const Vector&, double)> strides = {};
  bool is_conjugate = false;  ///< Whether the optimal q has a closed form.
  double abundance = 1;       ///< As in `BatchPlan`.
  double mean_weight = 1;     ///< The mean of the rows' weights.
  Hyperprior prior = {};
  /// For minibatches: the number of steps that takes the place of `--steps auto`, if any.
  std::optional<Index> usual_steps = {};

  /// Returns the number of observations, each counted as often as its weight says.
  [[nodiscard]] double total_weight() const { return mean_weight * static_cast<double>(rows); }
};

/// Makes a trainer that uses one batch per step. It updates θ by Adam, and q by natural gradients
/// or by Adam.
std::unique_ptr<Trainer> make_minibatch_trainer(TrainerSetup setup);

/// Makes a trainer that updates θ by L-BFGS, with all rows in every evaluation.
std::unique_ptr<Trainer> make_lbfgs_trainer(TrainerSetup setup);

}  // namespace shardgp
