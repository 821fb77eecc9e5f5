#include <numeric>

#include "likelihoods/special.hpp"
#include "report/parts.hpp"

namespace shardgp {
namespace {

using plot::Chart;
using plot::Sentence;
using plot::Tone;
using plot::Values;
using plot::values;

void add_observed(plot::Page& page, const ReportTarget& subject, const Matrix& found,
                  const Metrics& metrics) {
  constexpr Index most_points = 300;
  const auto some = Eigen::seq(0, Eigen::indexing::last, 1 + (found.rows() - 1) / most_points);
  const Values y = values(Vector(subject.observed()(some)));
  const auto column = [&](Index which) { return values(Vector(found(some, which))); };
  const auto [low, high] = std::ranges::minmax(y);
  const bool log = subject.target().log && high > 30 * low;
  Chart chart({"observed", log}, {"predicted", log});
  chart.line({low, high}, {low, high}, {plot::grey, {}, true})
      .intervals(y, column(Predictions::lower), column(Predictions::upper),
                 {plot::blue, "95% interval"})
      .points(y, column(Predictions::mean));
  page.figure(
      "Predicted against observed", chart,
      {fmt::format("The closer the points are to the diagonal, the better. The root mean "
                   "square error is {}, in the target's units. The plot shows {}.",
                   number_text(metric(metrics, "rmse"), 3), count_of(std::ssize(y), "row"))});
}

// Returns a caption that says whether the standardised errors `z` vary with the prediction, in size
// or in mean.
Sentence on_residuals(const ReportTarget& subject, const Vector& predicted, const Vector& z) {
  constexpr Index fewest = 30;
  if (z.size() < 3 * fewest) return {"There are too few rows to show a pattern."};
  if (const auto uneven = on_uneven_errors(subject, nullptr)) return *uneven;
  std::vector<Index> order(z.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return predicted[i]; });
  const Vector sorted = z(order);
  const Index bands = std::min<Index>(10, z.size() / fewest);
  const Index size = z.size() / bands;
  const Vector biases = sorted.head(bands * size).reshaped(size, bands).colwise().mean();
  if (Index worst = 0;
      biases.cwiseAbs().maxCoeff(&worst) > 0.1 + 3.3 * z.norm() / std::sqrt(z.size() * size)) {
    return {
        fmt::format("Predictions near {:.3g} are too {}, by {} predictive standard "
                    "deviations on average.",
                    predicted[order[worst * size + size / 2]], biases[worst] > 0 ? "low" : "high",
                    number_text(std::abs(biases[worst]), 2)),
        Tone::note};
  }
  return {
      "The standardised errors show no trend, and are of similar size for low and high "
      "predictions.",
      Tone::good};
}

void add_residuals(plot::Page& page, const ReportTarget& subject, const Matrix& found) {
  const Vector z = found.col(TableScores::z_column);
  const Vector predicted = found.col(Predictions::mean);
  const Values ends = {predicted.minCoeff(), predicted.maxCoeff()};
  Chart chart({"predicted", subject.target().log && ends[1] > 30 * ends[0]},
              {"standardised error"});
  chart.band(ends, {-z95, -z95}, {z95, z95}, {plot::grey, "should contain 95% of the points"})
      .points(values(predicted), values(z));
  page.figure("Standardised residuals", chart, on_residuals(subject, predicted, z));
}

void add_quantiles(plot::Page& page, const ErrorHistogram& errors, double rows) {
  Values normal;
  Values found;
  for (const auto& [share, z] : errors.quantiles()) {
    const double expected = special::normal_quantile(share);
    if (!normal.empty() && expected - normal.back() < 0.04) continue;
    normal.push_back(expected);
    found.push_back(z);
  }
  Chart chart({"quantile of the normal distribution"}, {"standardised error"});
  chart
      .line({normal.front(), normal.back()}, {normal.front(), normal.back()},
            {plot::grey, {}, true})
      .points(normal, found);
  const double tails = errors.limit_holding(0.99) / errors.limit_holding(0.5) /
                       (special::normal_quantile(0.995) / special::normal_quantile(0.75));
  Sentence sentence{"The errors have roughly the distribution that the model assumes.", Tone::good};
  if (tails > 1.3 + 5 / std::sqrt(rows)) {
    sentence = {
        fmt::format(
            "The tails are heavy: the 99th percentile of the absolute standardised errors is "
            "{} times as large as their median would suggest. If the data has outliers, try "
            "--likelihood student-t. If the response changes abruptly, try --method deep.",
            number_text(tails, 2)),
        Tone::note};
  } else if (std::abs(std::log(errors.limit_holding(0.5) / special::normal_quantile(0.75))) >
             0.3 + 3 / std::sqrt(rows)) {
    sentence = {
        "The points depart from the diagonal: the errors are larger or smaller than the model "
        "expects.",
        Tone::note};
  }
  page.figure("Q–Q plot", chart, sentence);
}

void add_calibration(plot::Page& page, const ReportTarget& subject, const NumberScores& scores) {
  Values stated = {0};
  Values held = {0};
  for (int level = 1; level < 100; level += 2) {
    stated.push_back(level);
    held.push_back(100 *
                   scores.errors().share_within(special::normal_quantile(0.5 + level / 200.0)));
  }
  Chart chart({"nominal level of the interval, %", false, 0, 100},
              {"observations inside the interval, %", false, 0, 100});
  chart.line({0, 100}, {0, 100}, {plot::grey, {}, true}).line(stated, held);
  const double half = scores.errors().share_within(special::normal_quantile(0.75));
  const Tone overall = verdict_on_intervals(subject, scores).tone;
  const bool strays = std::abs(half - 0.5) > 0.1 + 1.5 / std::sqrt(subject.rows());
  page.figure(
      "Calibration", chart,
      {fmt::format(
           "The 50% predictive intervals contain {} of the observations, and the 90% intervals "
           "contain {}. Where the curve is below the diagonal, the intervals contain fewer "
           "observations than they should.",
           percent(half), percent(scores.errors().share_within(special::normal_quantile(0.95)))),
       overall == Tone::good && strays ? Tone::note : overall});
}

}  // namespace

void add_number_figures(plot::Page& page, const ReportTarget& subject, const NumberScores& scores) {
  const Matrix& found = subject.scored.sample_predictions[subject.index];
  add_observed(page, subject, found, scores.metrics());
  add_residuals(page, subject, found);
  add_quantiles(page, scores.errors(), subject.rows());
  add_calibration(page, subject, scores);
}

}  // namespace shardgp
