#include "objectives/bounds.hpp"

#include <cmath>

#include "likelihoods/special.hpp"
#include "model/conjugate.hpp"
#include "objectives/row_pass.hpp"

namespace shardgp {
namespace {

enum Tally { log_noise, misfit, unexplained, unexplained_to_noise, prior_variance };

}  // namespace

// With Σ = diag σ², Φ = A Σ⁻¹Aᵀ and t = Σᵢ dᵢ/σᵢ², the true covariance of y lies between AᵀA + Σ
// and AᵀA + (1 + t) Σ. Both bounds use the determinant of the first matrix. The lower bound uses
// the quadratic form of the first matrix and subtracts t/2. The upper bound uses the quadratic form
// of the second.
Bounds marginal_likelihood_bounds(const Gp& gp, TargetColumns columns, const Context& context,
                                  ModelState at, Rows& rows, double count) {
  const Vector values = gp.parameters().constrain(at.theta);
  const auto tally = [&](RowPass::Worker& worker) {
    RowPass::Stage& stage = worker.last();
    for (Index i = 0; i < worker.tile.count(); ++i) {
      const double noise = gp.gaussian()->noise(values, worker.tile, i);
      const double residual = worker.tile.y(i) - stage.work.q.mean(i);
      const double d = stage.work.q.unexplained(i);
      const double w = worker.tile.weight(i);
      worker.extra_sums[log_noise] += w * (special::log_two_pi + std::log(noise));
      worker.extra_sums[misfit] += w * residual * residual / noise;
      worker.extra_sums[unexplained] += w * d;
      worker.extra_sums[unexplained_to_noise] += w * d / noise;
      worker.extra_sums[prior_variance] += w * stage.work.prior_variance(i);
      stage.slopes.mean(i) = w * residual / noise;
      stage.slopes.variance(i) = -0.5 * w / noise;
    }
  };
  RowPass pass(gp, columns, context);
  const WhitenedGaussian& q = at.q[0];
  const RowPass::Worker& total =
      pass.run(at, rows, 0, {.variances = false, .grams = true}, -q.divergence(), tally);
  const auto sum = total.extra_sums;
  const Triangle gram = std::move(pass.total().last().sums.gram[0]);  // −Φ/2
  const Vector p = total.stages[0].sums.p;
  const double value = total.value;
  pass.release_memory();
  const Cores cores(context);

  // rᵀ(AᵀA + cΣ)⁻¹r is the minimum over μ of |μ|² + |r − Aᵀμ|²_Σ/c. Expanding this about the
  // model's own μ keeps the terms small.
  WhitenedGaussian best;
  const auto quadratic_form = [&](double c) {
    const Vector slope = p / c - q.mean;
    if (!set_optimal(slope, {gram.order, gram.values / c}, best, cores)) return double{NAN};
    return q.mean.squaredNorm() + sum[misfit] / c - slope.dot(best.mean);
  };
  const double t = sum[unexplained_to_noise];
  const double widest = quadratic_form(1 + t);
  const double narrowest = quadratic_form(1);
  const double normaliser = best.factor->diagonal().array().log().sum() - sum[log_noise] / 2;

  const double penalty = -value - q.divergence() - (sum[log_noise] + sum[misfit]) / 2;
  best.mean += q.mean;

  Packed spare;
  return {.at_q = value + variance_term(*q.factor, gram, cores, spare),
          .at_best_q = normaliser - narrowest / 2 - penalty,
          .best = std::move(best),
          .lower = normaliser - (narrowest + t) / 2,
          .upper = normaliser - widest / 2,
          .unexplained_share = sum[unexplained] / sum[prior_variance],
          .unexplained_to_noise = t / count};
}

}  // namespace shardgp
