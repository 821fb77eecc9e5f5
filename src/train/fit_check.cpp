#include "train/fit_check.hpp"

#include "data/column_statistics.hpp"
#include "data/target_rows.hpp"
#include "methods/catalogue.hpp"
#include "metrics/residuals.hpp"
#include "metrics/scores.hpp"
#include "model/mixed_targets.hpp"
#include "search/screening.hpp"

namespace shardgp {
namespace {

constexpr Index checked_rows = 2000;

// Returns the share of the variance of the standardised errors `z` that is a function of the
// inputs `x`, as far as two simple tests can be sure of it. One looks along each input, and the
// other compares each row with its nearest neighbour.
double pattern_in(const Vector& z, const Matrix& x, std::uint64_t seed) {
  const Vector limited = z.cwiseMax(-4).cwiseMin(4);
  const Vector centred = limited.array() - limited.mean();
  if (!(centred.squaredNorm() > 0)) return 0;
  double along_inputs = 0;
  for (const Effect& effect : screen_features(x, centred, {seed, Stream::search}))
    along_inputs = std::max(along_inputs, effect.share);

  const std::vector<Index> nearest = nearest_neighbours(x);
  double shared = 0;
  for (Index i = 0; i < z.size(); ++i)
    shared += nearest[i] == i ? 0 : centred[i] * centred[nearest[i]];
  shared /= centred.squaredNorm();
  return std::clamp(std::max(along_inputs, shared > 5 / std::sqrt(z.size()) ? shared : 0), 0.0,
                    1.0);
}

Findings findings_of(const StateDict& entries) {
  Findings findings;
  for (const auto& [name, value] : entries.values()) findings[name] = entries.get<double>(name);
  return findings;
}

StateDict measure_fit(const MarginalPredictor& predictor, bool leaves_one_out, const Chunk& rows,
                      TargetColumns columns, const Context& context) {
  const Specification& spec = predictor.spec();
  const auto scores = Scores::of(spec.target, ScoreSet::full);
  const Vector z = scores->add(predictor, rows, columns, context.threads);

  StateDict found;
  found.set("fit_rows", static_cast<double>(rows.count()));
  found.set("fit_leaves_one_out", leaves_one_out ? 1.0 : 0.0);
  for (const auto& [name, value] : scores->metrics()) {
    if (std::ranges::count(Names{"rmse", "r2", "msll", "accuracy"}, name) > 0 && !std::isnan(value))
      found.set("fit_" + name, value);
  }
  if (z.size() == 0) return found;
  Matrix x(spec.features.scale.size(), rows.count());
  spec.features.encode((*rows.cells).topRows(x.rows()), view(x));
  x = spec.features.spread.cwiseInverse().asDiagonal() * x;
  found.set("fit_pattern", pattern_in(z, x, context.seed));
  return found;
}

Findings check_mixed_fit(const FittedGp& fitted, const Chunk& rows, const TargetProblem& problem) {
  const Context& context = problem.context;
  const StateDict found = context.team.from_leader([&] {
    const ModelPredictors all = make_predictors(model_of(fitted), Cores(context.threads));
    StateDict entries;
    for (Index p = 0; p < std::ssize(all.predictors); ++p) {
      TargetColumns columns = problem.columns;
      columns.target += p;
      with_values(rows, fitted.gp->first().d, columns, [&](const Chunk& own, TargetColumns at) {
        entries.nest(output_name(p), measure_fit(*all.predictors[p], false, own, at, context));
      });
    }
    return entries;
  });
  return findings_of(found);
}

}  // namespace

Findings check_fit(const FittedGp& fitted, const TargetProblem& problem) {
  Team& team = problem.context.team;
  const Method& method = find_method(fitted.gp->spec().design.method);
  const MethodTraits& traits = method.traits;
  // An exact GP has few rows, and its closed form gives them all at once.
  const Index count = traits.has_inducing_points || traits.keeps_rows
                          ? std::min(checked_rows, (Index{1} << 20) / problem.shard.width())
                          : problem.shard.table_rows();
  const Chunk rows =
      whole_sample(problem.shard, count, {problem.context.seed, Stream::subsample}, team);
  if (fitted.gp->mixing() != nullptr) return check_mixed_fit(fitted, rows, problem);
  const bool leaves_one_out = !traits.takes_batches || traits.keeps_rows;
  std::unique_ptr<MarginalPredictor> predictor;
  const Cores cores(problem.context.threads);
  team.each([&] {
    if (team.leads() || traits.keeps_rows)
      predictor = leaves_one_out ? method.make_leave_one_out(fitted, cores)
                                 : make_predictor(fitted, cores, problem.device);
  });
  if (traits.keeps_rows) predictor->fetch_for(team.leads() ? rows : Chunk(), problem.context);
  return findings_of(team.from_leader([&] {
    return measure_fit(*predictor, leaves_one_out, rows, problem.columns, problem.context);
  }));
}

}  // namespace shardgp
