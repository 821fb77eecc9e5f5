#include "update/agreement.hpp"

#include "analysis/tasks.hpp"
#include "data/column_statistics.hpp"
#include "data/target_rows.hpp"
#include "likelihoods/special.hpp"
#include "linalg/blas.hpp"

namespace shardgp {
namespace {

constexpr Index tested_rows = 500;
constexpr std::size_t tested_correlated_targets = 16;
constexpr double significance = 1e-3;  // for all targets together
// Many rows make even a harmless excess significant, so the errors must also be this many times as
// large as expected.
constexpr double least_ratio = 1.5;

// Returns the sum of the squares of the whitened errors.
double chi_squared(const FittedGp& fitted, const Predictor& predictor, const Chunk& rows,
                   TargetColumns columns) {
  const Gp& gp = *fitted.gp;
  const Target& target = gp.spec().target;
  const Vector values = gp.parameters().constrain(fitted.state.theta);
  Tile tile;
  encode_tile(gp.spec(), columns, rows, 0, rows.count(), tile);
  const Vector means =
      predictor.predict(rows, columns, false).numbers.col(Predictions::latent_mean);
  Vector errors = (*tile.y).array() - (means.array() - target.centre) / target.scale;
  Matrix covariance = predictor.covariance(rows) / (target.scale * target.scale);
  const Vector scales = predictor.noise_scales(rows);
  for (Index i = 0; i < rows.count(); ++i)
    covariance(i, i) +=
        scales[i] * gp.gaussian()->noise(values, tile, i) / tile.weight(i) + fitted.state.jitter;
  const Vector variances = covariance.diagonal();
  // Rounding can make the covariance of noise-free rows indefinite. They then count one by one.
  if (!blas::cholesky(view(covariance))) return errors.cwiseAbs2().cwiseQuotient(variances).sum();
  blas::trsm(blas::Side::left, covariance, blas::Op::plain, errors);
  return errors.squaredNorm();
}

}  // namespace

Names disagreements(const LoadedModel& model, const Shard& rows, const ColumnSelection& selection,
                    const Context& context) {
  const Chunk sample = subsample(rows, tested_rows, 0, context.team);
  const std::vector<std::size_t> targets = spread_of_targets(
      model, model.is_correlated() ? tested_correlated_targets : model.targets.size());
  const auto test = [&](Index k, View out) {
    const std::size_t t = targets[k];
    with_values(sample, selection.feature_count(), selection.placement(t),
                [&](const Chunk& own, TargetColumns columns) {
                  out.col(0) << static_cast<double>(own.count()),
                      chi_squared(model.targets[t].fitted, model.predictor(t), own, columns);
                });
  };
  const Matrix results = share_tasks(std::ssize(targets), 2, context, test, [](Index) {});

  std::multimap<double, std::string, std::greater<>> found;
  for (Index k = 0; k < results.cols(); ++k) {
    const double count = results(0, k);
    const double ratio = std::sqrt(results(1, k) / count);
    const double chance = special::gamma_q(count / 2, results(1, k) / 2);
    if (!(ratio > least_ratio && chance * static_cast<double>(targets.size()) < significance))
      continue;
    found.emplace(ratio, fmt::format("the errors of {} are {:.3g} times as large as it expected",
                                     shown(model.spec(targets[k]).target.name), ratio));
  }
  Names clauses;
  for (const auto& [ratio, clause] : found) clauses.push_back(clause);
  return clauses;
}

}  // namespace shardgp
