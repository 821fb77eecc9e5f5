#pragma once

#include "objectives/objective.hpp"

namespace shardgp {

/// Whether a sparse model with Gaussian noise has enough inducing points, in the model's units.
struct Bounds {
  double at_q = 0;                  ///< the svgp objective at the point's own q
  double at_best_q = 0;             ///< and at `best`
  WhitenedGaussian best;            ///< the optimal q
  double lower = 0;                 ///< Titsias's (2009) bound on the log marginal likelihood
  double upper = 0;                 ///< and his upper bound (2014)
  double unexplained_share = 0;     ///< Σ d / Σ k(x, x)
  double unexplained_to_noise = 0;  ///< the mean of d/σ²
};

/// One pass over all `count` rows. Collective.
Bounds marginal_likelihood_bounds(const Gp& gp, TargetColumns columns, const Context& context,
                                  ModelState at, Rows& rows, Index count);

}  // namespace shardgp
