#pragma once

#include "linalg/cores.hpp"
#include "model/fitted_gp.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// Makes a predictor for the training rows of a single-layer model with Gaussian noise. It predicts
/// each row as the model would if it had been fitted to the other rows, with the same
/// hyperparameters and inducing points. This has a closed form.
///
/// The rows must have their targets and weights, and their numbers must be their positions in the
/// training data. A sparse model's q must be optimal. `fitted` must outlive the result.
std::unique_ptr<MarginalPredictor> leave_one_out(const FittedGp& fitted,
                                                 const Cores& cores = Cores());

}  // namespace shardgp
