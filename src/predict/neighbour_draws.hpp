#pragma once

#include "predict/kriging.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// Samples whole functions from a nearest-neighbour GP, by conditioning through kriging.
///
/// A function g is drawn from the prior, with noise ε at the training rows. With b the weights that
/// predict x from its neighbours, f(x) = mean(x) + g(x) + bᵀ(y − mean − g − ε). All rows share g
/// and ε, so their draws are correlated. `model` must outlive the draws.
std::unique_ptr<FunctionDraws> neighbour_draws(const KrigingModel& model, RowRange numbers,
                                               const KeyedRandom& random);

/// Returns the covariance of those draws between all pairs of `queries`, in the model's units.
Matrix error_covariance(const KrigingModel& model, const Matrix& queries);

}  // namespace shardgp
