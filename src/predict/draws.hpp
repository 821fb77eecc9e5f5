#pragma once

#include "predict/layer_stack.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// Samples whole functions from a posterior, at a cost linear in the rows (Wilson et al. 2020).
///
/// A function g is drawn from the prior, as a sum of random features. It is then corrected to pass
/// through a draw v ~ q of the inducing values: f(x) = mean(x) + g(x) + aᵀ(v − L⁻¹g(Z)). Every draw
/// has its own features, so the mean and the covariance over many draws are exact.
std::unique_ptr<FunctionDraws> pathwise_draws(const LayerStack& stack, RowRange numbers,
                                              const KeyedRandom& random);

}  // namespace shardgp
