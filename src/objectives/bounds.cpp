#include "objectives/bounds.hpp"

#include <cmath>

#include "likelihoods/special.hpp"
#include "model/conjugate.hpp"
#include "objectives/row_pass.hpp"

namespace shardgp {

void BoundTallies::add(const Gp& gp, const Vector& values, const Tile& tile, const Marginals& q,
                       const Buffer& prior_variances, Marginals& slopes) {
  for (Index i = 0; i < tile.count(); ++i) {
    const double noise = gp.gaussian()->noise(values, tile, i);
    const double residual = tile.y(i) - q.mean(i);
    const double d = q.unexplained(i);
    const double w = tile.weight(i);
    sums[log_noise] += w * (special::log_two_pi + std::log(noise));
    sums[misfit] += w * residual * residual / noise;
    sums[unexplained] += w * d;
    sums[unexplained_to_noise] += w * d / noise;
    sums[prior_variance] += w * prior_variances(i);
    slopes.mean(i) = w * residual / noise;
    slopes.variance(i) = -0.5 * w / noise;
  }
}

Bounds marginal_likelihood_bounds(const Gp& gp, TargetColumns columns, const Context& context,
                                  ModelState at, Rows& rows, double count) {
  const Vector values = gp.parameters().constrain(at.theta);
  const auto tally = [&](RowPass::Worker& worker) {
    RowPass::Stage& stage = worker.last();
    worker.tallies.add(gp, values, worker.tile, stage.work.q, stage.work.prior_variance,
                       stage.slopes);
  };
  RowPass pass(gp, columns, context);
  const WhitenedGaussian& q = at.q[0];
  RowPass::Worker& total =
      pass.run(at, rows, 0, {.variances = false, .grams = true}, -q.divergence(), tally);
  const Triangle gram = std::move(total.last().sums.gram[0]);  // −Φ/2
  const Cores cores(context);
  const auto solve = [&](const Vector& p, double scale, WhitenedGaussian& best) {
    return set_optimal(p, {gram.order, scale * gram.values}, best, cores);
  };
  BoundsPass found{total.value, 0, total.tallies, total.last().sums.p, solve};
  pass.release_memory();
  {
    Packed spare;
    found.variance_term = variance_term(*q.factor, gram, cores, spare);
  }
  return complete_bounds(found, q, count);
}

// With Σ = diag σ², Φ = A Σ⁻¹Aᵀ and t = Σᵢ dᵢ/σᵢ², the true covariance of y lies between AᵀA + Σ
// and AᵀA + (1 + t) Σ. Both bounds use the determinant of the first matrix. The lower bound uses
// the quadratic form of the first matrix and subtracts t/2. The upper bound uses the quadratic form
// of the second.
Bounds complete_bounds(const BoundsPass& pass, const WhitenedGaussian& q, double count) {
  using enum BoundTallies::Tally;
  const auto& sum = pass.tallies.sums;

  // rᵀ(AᵀA + cΣ)⁻¹r is the minimum over μ of |μ|² + |r − Aᵀμ|²_Σ/c. Expanding this about the
  // model's own μ keeps the terms small.
  WhitenedGaussian best;
  const auto quadratic_form = [&](double c) {
    const Vector slope = pass.p / c - q.mean;
    if (!pass.solve(slope, 1 / c, best)) return double{NAN};
    return q.mean.squaredNorm() + sum[misfit] / c - slope.dot(best.mean);
  };
  const double t = sum[unexplained_to_noise];
  const double widest = quadratic_form(1 + t);
  const double narrowest = quadratic_form(1);
  const double normaliser = best.factor->diagonal().array().log().sum() - sum[log_noise] / 2;

  const double penalty = -pass.value - q.divergence() - (sum[log_noise] + sum[misfit]) / 2;
  best.mean += q.mean;

  return {.at_q = pass.value + pass.variance_term,
          .at_best_q = normaliser - narrowest / 2 - penalty,
          .best = std::move(best),
          .lower = normaliser - (narrowest + t) / 2,
          .upper = normaliser - widest / 2,
          .unexplained_share = sum[unexplained] / sum[prior_variance],
          .unexplained_to_noise = t / count};
}

}  // namespace shardgp
