#include "decisions/acquisitions.hpp"

#include "analysis/tasks.hpp"
#include "decisions/known_rows.hpp"
#include "decisions/multistart.hpp"
#include "decisions/shortlist.hpp"
#include "likelihoods/special.hpp"

namespace shardgp {
namespace {

constexpr Index pool_rows = 2048;
constexpr Index spread_points = 8192;  // These stand for a space that has no candidates.

// Candidates that are meant to repeat a row differ from it only by rounding. A search may instead
// end a little away from a row, where a run would teach nothing.
double same_distance(const Region& region) { return region.candidates ? 1e-7 : 1e-4; }

void scan_region(const Region& region, const Context& context, const Notify& progress,
                 const std::function<void(const Chunk&)>& visit) {
  if (region.candidates) return region.candidates(visit);
  Team& team = context.team;
  const KeyedRandom random(context.seed, Stream::decisions, 1);
  const RowRange mine = share_of(spread_points, team.size(), team.rank());
  ProgressLines lines("Scanning the region", team, progress);
  work_in_parts(mine, 1024, team, [&](RowRange part) {
    visit(region.space.rows_at(sobol_points(region.space.size(), part, random, 0), part.first));
    lines.reach(part.end() - mine.first, mine.count);
    return true;
  });
}

// The expected improvement and the limits' probabilities, on the latent scale.
class Improvement {
 public:
  Improvement(const LoadedModel& model, Goal goal, const std::vector<Limit>& limits)
      : model_(model), goal_(goal), ranges_(allowed_ranges(limits)) {}

  // Takes the best posterior mean among the `rows` that are expected to meet the limits. If there
  // are none, any run that meets them is an improvement.
  void set_incumbent(const Chunk& rows, int threads) {
    const Target& target = model_.spec(goal_.target).target;
    const double spread = Link(model_.targets[goal_.target].fitted).spread();
    best_ = goal_.sign * (target.centre + target.scale * target.level) + 5 * spread;
    if (rows.count() == 0) return;
    const Vector means = signed_means(rows, threads);
    if (std::isfinite(means.minCoeff())) best_ = means.minCoeff();
  }

  [[nodiscard]] Vector log_feasibility(const Chunk& rows, int threads) const {
    Vector sum = Vector::Zero(rows.count());
    for (const AllowedRange& range : ranges_)
      sum += range.log_probability({model_.predictor(range.target), rows, threads});
    return sum;
  }

  [[nodiscard]] Vector at(const Chunk& rows, int threads) const {
    return log_expected({model_.predictor(goal_.target), rows, threads}, goal_.sign, best_) +
           log_feasibility(rows, threads);
  }

  // A picked run that is expected to be better becomes the incumbent.
  [[nodiscard]] std::vector<AcquisitionTerm> terms(const Chunk& pool, int threads) const {
    const auto of_goal = [means = signed_means(pool, threads), sign = goal_.sign, before = best_](
                             PoolPosterior& posterior, const std::vector<Index>& picked) {
      double best = before;
      for (const Index row : picked) best = std::min(best, means[row]);
      return log_expected(posterior.marginals(), sign, best);
    };
    std::vector<AcquisitionTerm> all = {{goal_.target, of_goal, true}};
    for (const AllowedRange& range : ranges_) {
      const auto of_range = [range](PoolPosterior& posterior, const std::vector<Index>&) {
        return range.log_probability(posterior.marginals());
      };
      all.push_back({range.target, of_range, true});
    }
    return all;
  }

 private:
  static Vector log_expected(const LatentMarginals& at, double sign, double best) {
    const Eigen::ArrayXd z = (best - sign * at.mean.array()) / at.sd.array();
    return z.unaryExpr(&log_improvement) + at.sd.array().log();
  }

  // Returns the means times the goal's sign, and ∞ for rows that are expected to break a limit.
  [[nodiscard]] Vector signed_means(const Chunk& rows, int threads) const {
    Vector means = goal_.sign * LatentMarginals(model_.predictor(goal_.target), rows, threads).mean;
    for (const AllowedRange& range : ranges_) {
      const LatentMarginals at(model_.predictor(range.target), rows, threads);
      for (Index i = 0; i < rows.count(); ++i) {
        if (!range.contains(at.mean[i])) means[i] = INFINITY;
      }
    }
    return means;
  }

  const LoadedModel& model_;
  Goal goal_;
  std::vector<AllowedRange> ranges_;
  double best_ = 0;
};

// Returns the local maxima of the acquisition function, points around them for the later runs of a
// batch, and points all over the space. Collective.
Chunk pool_around_maxima(const Improvement& improvement, const InputSpace& space,
                         const Chunk& known, const Context& context, const Notify& progress) {
  const SearchProblem problem{
      space, [&](const Chunk& rows) -> Matrix { return -improvement.at(rows, 1); }};
  const std::vector<LocalOptimum> maxima =
      search_from_many_starts(problem, known, context, progress);
  const KeyedRandom random(context.seed, Stream::decisions, 2);
  Matrix points = sobol_points(space.size(), {0, pool_rows}, random, 0);
  const Index each = pool_rows / 2 / std::ssize(maxima);
  for (Index k = 0; k < std::ssize(maxima); ++k) {
    points.middleCols(pool_rows - (k + 1) * each, each) =
        points_around(maxima[k].point, each, {random, 1 + k});
  }
  return space.rows_at(points);
}

}  // namespace

double log_improvement(double z) {
  const double log_density = special::log_normal_pdf(z, 1);
  if (z > -30) return std::log(std::exp(log_density) + z * special::normal_cdf(z));
  const double u = 1 / (z * z);  // the asymptotic series
  return log_density + std::log(u) + std::log1p(u * (-3 + u * (15 + u * (-105 + u * 945))));
}

// The pool starts with a sample of the region, over which the variance is averaged. The rest of it
// is the most uncertain of the other rows.
Acquisition variance_reduction(const LoadedModel& model, const Region& region,
                               const Context& context, const Notify& progress) {
  const std::vector<std::size_t> targets = spread_of_targets(model, most_listed_targets);
  const auto unit_of = [&](std::size_t t) {
    return special::square(Link(model.targets[t].fitted).spread());
  };
  const KeyedRandom random(context.seed, Stream::decisions, 3);
  Shortlist sample(pool_rows + 1, region.space.features());
  Shortlist uncertain(pool_rows / 2, region.space.features());
  scan_region(region, context, progress, [&](const Chunk& rows) {
    // The first points of a Sobol sequence are a better sample than random ones.
    sample.offer(rows, Vector::NullaryExpr(rows.count(), [&](Index i) {
                   return region.candidates ? random.uniform(rows.number[i]) : 0;
                 }));
    Vector variance = Vector::Zero(rows.count());
    for (const std::size_t t : targets)
      variance +=
          LatentMarginals(model.predictor(t), rows, context.threads).sd.cwiseAbs2() / unit_of(t);
    uncertain.offer(rows, -variance);
  });
  Chunk reference = sample.conclude(context.team);
  if (reference.count() > pool_rows) reference.keep([](Index i) { return i < pool_rows / 2; });

  Acquisition acquisition{
      united(reference, uncertain.conclude(context.team)), {}, same_distance(region)};
  for (const std::size_t t : targets) {
    const auto score = [rows = reference.count(), unit = unit_of(t)](
                           PoolPosterior& posterior, const std::vector<Index>&) -> Vector {
      const Vector squares = posterior.covariance().topRows(rows).colwise().squaredNorm();
      return squares.cwiseQuotient(posterior.marginals().sd.cwiseAbs2() + posterior.noise()) / unit;
    };
    acquisition.terms.push_back({t, score});
  }
  return acquisition;
}

Acquisition expected_improvement(const LoadedModel& model, const Region& region, Goal goal,
                                 const std::vector<Limit>& limits, const Context& context,
                                 const Notify& progress, const Notify& warn) {
  Team& team = context.team;
  Improvement improvement(model, goal, limits);
  Chunk known;
  team.each([&] {
    known = rows_within(region.space, known_rows(model, goal.target));
    improvement.set_incumbent(known, context.threads);
  });
  Acquisition acquisition{{}, {}, same_distance(region)};
  if (region.candidates) {
    Shortlist best(pool_rows, region.space.features());
    region.candidates(
        [&](const Chunk& rows) { best.offer(rows, -improvement.at(rows, context.threads)); });
    acquisition.pool = best.conclude(team);
  } else {
    acquisition.pool = pool_around_maxima(improvement, region.space, known, context, progress);
  }
  if (acquisition.pool.count() == 0)
    fail(Fault::data, "the model's predictions are not finite at any of the candidates");
  team.each([&] {
    acquisition.terms = improvement.terms(acquisition.pool, context.threads);
    constexpr double unlikely = 0.01;
    if (improvement.log_feasibility(acquisition.pool, context.threads).maxCoeff() >=
        std::log(unlikely))
      return;
    warn(fmt::format(
        "no run was found that has even a {} chance of meeting the limits, so they may be "
        "impossible; the suggestions are the least unlikely to meet them",
        percent(unlikely)));
  });
  return acquisition;
}

}  // namespace shardgp
