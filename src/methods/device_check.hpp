#pragma once

#include "methods/method.hpp"

/// A wrong driver, a faulty card or a bug must not give a wrong model. So each launch on a GPU
/// begins by computing a small problem there and on the CPU, and stops if the two disagree. The
/// problem has the model's kernel, likelihood and hyperparameters, and up to 1,024 of its inducing
/// points.
namespace shardgp {

/// Compares the objective and its gradient on a sample of the training rows, before and after a
/// step of q. It then calls `check_prediction`. Collective.
void check_training(const TargetProblem& problem, const FittedGp& fitted);

/// Compares the predictions between the inducing points.
void check_prediction(const Device& device, const FittedGp& fitted, int threads);

}  // namespace shardgp
