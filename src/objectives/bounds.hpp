#pragma once

#include "objectives/objective.hpp"

namespace shardgp {

/// Bounds and diagnostics that show whether a sparse model with Gaussian noise has enough inducing
/// points. All are in the model's units.
struct Bounds {
  double at_q = 0;                  ///< the svgp objective (ELBO) at the model's own q
  double at_best_q = 0;             ///< the same objective at `best`
  WhitenedGaussian best;            ///< the optimal q
  double lower = 0;                 ///< Titsias's (2009) lower bound on the log marginal likelihood
  double upper = 0;                 ///< Titsias's (2014) upper bound on it
  double unexplained_share = 0;     ///< Σ d / Σ k(x, x)
  double unexplained_to_noise = 0;  ///< the mean of d/σ²
};

/// Computes the bounds in one pass over all rows, whose total weight is `count`. Collective.
Bounds marginal_likelihood_bounds(const Gp& gp, TargetColumns columns, const Context& context,
                                  ModelState at, Rows& rows, double count);

}  // namespace shardgp
