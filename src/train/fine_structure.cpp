#include "train/fine_structure.hpp"

#include "data/column_statistics.hpp"
#include "linalg/elimination.hpp"
#include "methods/catalogue.hpp"
#include "model/kept_rows.hpp"

namespace shardgp {
namespace {

constexpr Index most_probes = 400;
constexpr Index probe_neighbours = 14;

// Returns some rows with their neighbours, in the form of a `RowCoder`. Each matrix has one row
// last, after its neighbours. The inputs are scaled by the metric, and the targets are replaced by
// the model's errors.
std::vector<Matrix> probe_errors(const FittedGp& fitted, Chunk rows, const TargetProblem& problem) {
  const Gp& gp = *fitted.gp;
  const Index d = gp.first().d;
  const NeighbourRule rule{probe_neighbours, Candidates::others,
                           neighbour_metric(gp, gp.parameters().constrain(fitted.state.theta))};
  Matrix points = RowCoder(gp.spec(), {}, problem.context.seed).encode(rows, {});
  for (Index i = 0; i < rows.count(); ++i) points(d + 1, i) = static_cast<double>(i);
  const KdTree tree(points.transpose(), rule.metric);

  std::vector<std::vector<Index>> groups;
  std::vector<bool> is_used(rows.count());
  std::vector<Neighbour> found;
  const Index probes = std::min(most_probes, rows.count());
  for (Index p = 0; p < probes; ++p) {
    const Index own = share_of(rows.count(), probes, p).first;
    tree.nearest(points.col(own).data(), rule, found);
    std::sort(found.begin(), found.end());
    std::vector<Index>& group = groups.emplace_back();
    for (const Neighbour& row : found)
      group.push_back(static_cast<Index>(tree.rows()(row.position, d + 1)));
    group.push_back(own);
    for (const Index i : group) is_used[i] = true;
  }

  rows.keep([&](Index i) { return is_used[i]; });
  const Target& target = gp.spec().target;
  const Matrix predicted = make_predictor(fitted, Cores(problem.context.threads), problem.device)
                               ->predict(rows, problem.columns, false, problem.context.threads)
                               .numbers;
  for (Index i = 0, next = 0; i < points.cols(); ++i) {
    if (!is_used[i]) continue;
    points(d + 1, i) = target.encode(rows.cells(problem.columns.target, next)) -
                       (predicted(next, Predictions::latent_mean) - target.centre) / target.scale;
    ++next;
  }
  points.topRows(d) = rule.metric.asDiagonal() * points.topRows(d);
  std::vector<Matrix> result;
  for (const auto& group : groups) result.emplace_back(points(Eigen::indexing::all, group));
  return result;
}

// Returns the least share of the errors' sum of squares that is left by a GP with an exponential
// kernel, over a few ranges and noise levels.
double least_share_left(const std::vector<Matrix>& probes) {
  const Index d = probes[0].rows() - 2;
  const Index k = probes[0].cols() - 1;
  std::vector<Eigen::ArrayXXd> distances;
  double typical = 0;
  double before = 0;
  for (const Matrix& rows : probes) {
    distances.emplace_back(Eigen::ArrayXXd::NullaryExpr(k + 1, k + 1, [&](Index i, Index j) {
      return (rows.col(i).head(d) - rows.col(j).head(d)).norm();
    }));
    typical += distances.back().col(k).mean() / static_cast<double>(probes.size());
    before += rows(d + 1, k) * rows(d + 1, k);
  }
  double least = before;
  Elimination matrix;
  matrix.resize(k + 2);
  for (const double range : {0.3, 1.0, 3.0, 10.0}) {
    for (const double noise : {0.01, 0.3, 3.0}) {
      double after = 0;
      for (std::size_t p = 0; p < probes.size(); ++p) {
        View cells = matrix.with_padding();
        cells.topLeftCorner(k + 1, k + 1) = (-distances[p] / (range * typical + 1e-300)).exp();
        cells.diagonal().head(k + 1).array() += noise;
        cells.row(k + 1).head(k + 1) = probes[p].row(d + 1);
        matrix.eliminate(k, 0);
        after += matrix(k + 1, k) * matrix(k + 1, k);
      }
      least = std::min(least, after);
    }
  }
  return before > 0 ? least / before : 1;
}

}  // namespace

Findings check_fine_structure(const FittedGp& fitted, const TargetProblem& problem) {
  const Gp& gp = *fitted.gp;
  const Shard& shard = problem.shard;
  if (!find_method(gp.spec().design).traits.has_inducing_points || gp.mixing() != nullptr ||
      gp.gaussian() == nullptr || gp.is_deep() ||
      shard.table_rows() < std::max(most_probes, 2 * gp.first().m))
    return {};
  Team& team = problem.context.team;
  const Index count = std::min<Index>(50'000, (Index{1} << 19) / shard.width());
  Chunk rows = subsample(shard, std::max(count, 2 * probe_neighbours), problem.context.seed, team);
  double gain = 0;
  team.leader([&] {
    gain = 1 - std::sqrt(least_share_left(probe_errors(fitted, std::move(rows), problem)));
  });
  team.share({&gain, 1});
  return {{"neighbours_gain", gain}};
}

}  // namespace shardgp
