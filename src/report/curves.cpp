#include <numeric>

#include "analysis/target_covariance.hpp"
#include "report/parts.hpp"

namespace shardgp {
namespace {

using plot::Chart;
using plot::Values;
using plot::values;

constexpr std::size_t most_along_curve = 200;
constexpr std::size_t most_compared = 10;
constexpr Index shown_curves = 6;

using Targets = std::vector<std::size_t>;

// Returns up to `most` of the scored targets, evenly spaced.
Targets some_targets(const TableScores& scored, std::size_t most) {
  const Targets all = scored.scored_targets();
  if (all.size() <= most) return all;
  Targets some;
  for (std::size_t k = 0; k < most; ++k) some.push_back(all[k * (all.size() - 1) / (most - 1)]);
  return some;
}

plot::Axis axis_of(const LoadedModel& model, const Targets& targets) {
  plot::Axis axis{"target"};
  for (const double share : {0.1, 0.5, 0.9}) {
    const std::size_t t = targets[std::lround(share * static_cast<double>(targets.size() - 1))];
    axis.ticks.push_back({static_cast<double>(t), model.spec(t).target.name});
  }
  return axis;
}

// Returns one column of the predictions of the sample as rows × targets, with NaN in empty cells.
Matrix of_sample(const TableScores& scored, const Targets& targets, Index column) {
  Matrix all = Matrix::Constant(scored.sample.count(), std::ssize(targets), NAN);
  for (Index k = 0; k < all.cols(); ++k)
    all(scored.sample_of(targets[k]).number, k) = scored.sample_predictions[targets[k]].col(column);
  return all;
}

Matrix observed_in_sample(const TableScores& scored, const Targets& targets) {
  return Matrix::NullaryExpr(scored.sample.count(), std::ssize(targets), [&](Index i, Index k) {
    return scored.sample.cells(scored.selection.placement(targets[k]).target, i);
  });
}

// The rows are spread from the best predicted to the worst.
void add_curves(plot::Page& page, const LoadedModel& model, const TableScores& scored) {
  const Targets targets = some_targets(scored, most_along_curve);
  const Matrix observed = observed_in_sample(scored, targets);
  const Matrix mean = of_sample(scored, targets, Predictions::mean);
  const Matrix lower = of_sample(scored, targets, Predictions::lower);
  const Matrix upper = of_sample(scored, targets, Predictions::upper);
  const Eigen::ArrayXXd squares = (observed - mean).array().square();
  const Vector errors = squares.isNaN().select(0, squares).rowwise().sum();
  std::vector<Index> order(errors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return errors[i]; });

  const Values x = values(targets);
  const Index count = std::min(shown_curves, errors.size());
  std::vector<Chart> charts;
  for (Index k = 0; k < count; ++k) {
    const Index i = order[k * (errors.size() - 1) / std::max<Index>(count - 1, 1)];
    charts.emplace_back(axis_of(model, targets), plot::Axis{"value"}, 320, 240)
        .band(x, values(lower.row(i)), values(upper.row(i)))
        .line(x, values(mean.row(i)), {plot::blue, k == 0 ? "predicted" : ""})
        .line(x, values(observed.row(i)), {plot::orange, k == 0 ? "observed" : "", true});
  }
  page.figure("Predicted against observed curves", charts,
              {"Each panel is one row, with its targets in the order of their columns. The panels "
               "run from the best predicted row of a sample to the worst. The band is the 95% "
               "predictive interval of each target."});
}

void add_errors_along(plot::Page& page, const LoadedModel& model, const TableScores& scored) {
  const Targets targets = some_targets(scored, most_along_curve);
  const Eigen::ArrayXXd variances = of_sample(scored, targets, Predictions::variance);
  Values rmse;
  Values expected;
  Values coverage;
  for (std::size_t k = 0; k < targets.size(); ++k) {
    const Metrics metrics = scored.scores[targets[k]]->metrics();
    const auto own = variances.col(static_cast<Index>(k));
    rmse.push_back(metric(metrics, "rmse"));
    coverage.push_back(100 * metric(metrics, "coverage95"));
    expected.push_back(
        std::sqrt(own.isNaN().select(0, own).sum() / static_cast<double>(own.isFinite().count())));
  }
  const Values x = values(targets);
  page.figure("The error along the curve",
              Chart(axis_of(model, targets), {"error", false, 0})
                  .line(x, rmse, {plot::orange, "RMSE"})
                  .line(x, expected, {plot::blue, "as the model expects it"}),
              {"Where the two lines agree, the error bars have the right size."});
  page.figure("Coverage along the curve",
              Chart(axis_of(model, targets), {"observations inside the 95% interval, %"})
                  .line({x.front(), x.back()}, {95, 95}, {plot::grey, {}, true})
                  .line(x, coverage),
              {"Where the line is well below 95%, the model is overconfident."});
}

plot::Grid grid_of_correlations(const LoadedModel& model, const Targets& targets,
                                const std::function<double(Index, Index)>& correlation) {
  plot::Grid grid{{""}, {}};
  for (Index p = 0; p < std::ssize(targets); ++p) {
    grid.header.push_back(model.spec(targets[p]).target.name);
    grid.rows.push_back({grid.header.back()});
    grid.shades.emplace_back();
    for (Index r = 0; r < std::ssize(targets); ++r) {
      const double value = correlation(p, r);
      grid.rows.back().push_back(std::isfinite(value) ? fmt::format("{:.2f}", value) : "");
      grid.shades.back().push_back(std::isfinite(value) ? std::abs(value) : 0);
    }
  }
  return grid;
}

void add_correlations(plot::Page& page, const LoadedModel& model, const TableScores& scored) {
  const Targets targets = some_targets(scored, most_compared);
  const bool is_gaussian = model.targets[0].fitted.gp->gaussian() != nullptr;
  if (model.is_correlated()) {
    TargetColumns columns = scored.selection.placement(0);
    columns.target = TargetColumns::absent;
    const Matrix c = target_covariance(model, targets, scored.sample, columns, is_gaussian);
    const auto expected = [&](Index p, Index r) { return c(p, r) / std::sqrt(c(p, p) * c(r, r)); };
    page.figure(
        "Correlations that the model expects", grid_of_correlations(model, targets, expected),
        {fmt::format("These are the correlations of the targets' {}, over a sample of the "
                     "rows.",
                     is_gaussian ? "errors" : "latent functions, as far as those are unknown")});
  }
  const Eigen::ArrayXXd errors =
      observed_in_sample(scored, targets) - of_sample(scored, targets, Predictions::mean);
  const auto found = [&](Index p, Index r) -> double {
    const auto has_both = (errors.col(p) + errors.col(r)).isFinite();
    const Vector a = has_both.select(errors.col(p), 0);
    const Vector b = has_both.select(errors.col(r), 0);
    return has_both.count() < 10 ? NAN : a.dot(b) / (a.norm() * b.norm());
  };
  page.figure(
      "Correlations of the errors", grid_of_correlations(model, targets, found),
      {model.is_correlated()
           ? "If they are like those that the model expects, its draws are realistic curves."
           : "The targets have independent models, whose draws have no such correlation. "
             "If it is strong, try --outputs correlated."});
}

}  // namespace

void add_joint_figures(plot::Page& page, const LoadedModel& model, const TableScores& scored) {
  const std::size_t count = scored.scored_targets().size();
  const bool are_many = count > most_listed_targets;
  if (count < 2 || !(are_many || model.is_correlated()) || scored.sample.count() == 0 ||
      !model.spec().target.labels.empty())
    return;
  page.section("The targets together");
  if (are_many) {
    add_curves(page, model, scored);
    add_errors_along(page, model, scored);
  }
  add_correlations(page, model, scored);
}

}  // namespace shardgp
