#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// Checks whether the errors of a sparse model with Gaussian noise are correlated between nearby
/// training rows. It finds `neighbours_gain`, the share of the RMSE that is removed when each of
/// some rows' errors is predicted from those of its neighbours. It finds nothing for another kind
/// of model. Collective.
///
/// The neighbours come from a bounded sample and the lengthscales are the sparse model's, so a
/// nearest-neighbour GP tends to gain more.
Findings check_fine_structure(const FittedGp& fitted, const TargetProblem& problem);

}  // namespace shardgp
