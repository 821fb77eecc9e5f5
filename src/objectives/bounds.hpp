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

// The rest is for engines that make that pass themselves.

/// The weighted sums over rows that the bounds need.
struct BoundTallies {
  enum Tally { log_noise, misfit, unexplained, unexplained_to_noise, prior_variance, tally_count };
  Vector sums = Vector::Zero(tally_count);

  /// Adds a tile's rows, and replaces their `slopes` with those of the plain Gaussian likelihood.
  void add(const Gp& gp, const Vector& values, const Tile& tile, const Marginals& q,
           const Buffer& prior_variances, Marginals& slopes);
};

/// What a pass without variances has found, with the slopes of `BoundTallies::add`.
struct BoundsPass {
  double value;          ///< the row terms minus q's divergence
  double variance_term;  ///< tr(S G)
  BoundTallies tallies;
  Vector p;
  /// Calls `set_optimal` with its first argument as p, and its second times G.
  std::function<bool(const Vector&, double, WhitenedGaussian&)> solve;
};

Bounds complete_bounds(const BoundsPass& pass, const WhitenedGaussian& q, double count);

}  // namespace shardgp
