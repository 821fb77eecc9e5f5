#include "metrics/residuals.hpp"

#include <algorithm>
#include <array>

#include "core/random.hpp"
#include "likelihoods/special.hpp"

namespace shardgp {
namespace {

using special::square;

// The CRPS is integrated by quadrature over panels of three nodes each. The panels' edges are y,
// and the points that lie these numbers of standard deviations from the centre of a normal or
// log-normal distribution with the predicted moments.
constexpr std::array panel_edges = {-20.0, -5.0, -2.5, -1.2, -0.4, 0.4, 1.2, 2.5, 5.0, 20.0};
constexpr Index node_count = 3 * std::ssize(panel_edges);

struct Panel {
  Eigen::Array3d at;
  Eigen::Array3d weight;
};

// The three-point Gauss–Legendre rule.
Panel even_panel(double from, double to) {
  return {(from + to) / 2 + (to - from) * std::sqrt(0.15) * Eigen::Array3d(-1, 0, 1),
          (to - from) * Eigen::Array3d(5, 8, 5) / 18};
}

// The Gauss–Legendre rule in log t, scaled to be exact for a constant.
Panel log_panel(double from, double to) {
  Panel panel = even_panel(std::log(from), std::log(to));
  panel.at = panel.at.exp();
  panel.weight *= panel.at;
  if (panel.weight.sum() > 0) panel.weight *= (to - from) / panel.weight.sum();
  return panel;
}

// A rule for the sum over the integers from ≤ k < to. Its nodes are integers, and its weights make
// it exact for a quadratic.
Panel count_panel(double from, double to) {
  const double count = to - from;
  const double middle = (count - 1) / 2;
  const double gap = std::max(1.0, std::floor(count * std::sqrt(0.15)));
  const double centre = std::max(1.0, std::floor(middle));
  const double lean = (middle - centre) / gap;
  const double spread = (square(count) - 1) / 12 / square(gap) + square(lean);
  return {from + centre + gap * Eigen::Array3d(-1, 0, 1),
          count * Eigen::Array3d((spread - lean) / 2, 1 - spread, (spread + lean) / 2)};
}

std::vector<double> edges_of(double y, double mean, double variance, Support support) {
  const double sd = std::sqrt(variance);
  const double log_sd = std::sqrt(std::log1p(square(sd / mean)));
  std::vector edges = {y};
  for (const double z : panel_edges) {
    const double skewed = mean * std::exp(log_sd * (z - log_sd / 2));
    edges.push_back(support == Support::real       ? mean + z * sd
                    : support == Support::positive ? skewed
                    : support == Support::count    ? std::round(std::min(skewed, 0x1p52))
                                                   : std::clamp(mean + z * sd, 0.0, 1.0));
  }
  std::ranges::sort(edges);
  return edges;
}

void fill_for_normal(const Vector& y, const Predictions& predicted, Residuals& out) {
  for (Index i = 0; i < y.size(); ++i) {
    const double sd = std::sqrt(predicted.numbers(i, Predictions::variance));
    const double z = (y[i] - predicted.numbers(i, Predictions::mean)) / sd;
    out.standardised[i] = z;
    out.below[i] = out.up_to[i] = special::normal_cdf(z);
    out.crps[i] = sd * (z * (2 * out.up_to[i] - 1) + 2 * std::exp(special::log_normal_pdf(z, 1)) -
                        std::numbers::inv_sqrtpi);
  }
}

}  // namespace

Residuals residuals(const MarginalPredictor& predictor, const Chunk& rows, TargetColumns placement,
                    const Predictions& predicted, int threads) {
  const Index count = rows.count();
  const Vector y = (*rows.cells).row(placement.target);
  const Support support = predictor.support();
  Residuals out{Vector(count), Vector(count), Vector(count), Vector(count)};
  if (predictor.is_normal()) {
    fill_for_normal(y, predicted, out);
    return out;
  }

  const auto rule = support == Support::count      ? count_panel
                    : support == Support::positive ? log_panel
                                                   : even_panel;
  Matrix points = y.replicate(1, node_count + 2);
  if (support == Support::count) points.col(node_count + 1).array() -= 1;
  Matrix weights = Matrix::Constant(count, node_count, NAN);
  for (Index i = 0; i < count; ++i) {
    const double mean = predicted.numbers(i, Predictions::mean);
    const double variance = predicted.numbers(i, Predictions::variance);
    if (!std::isfinite(mean + variance)) continue;
    const std::vector<double> edges = edges_of(y[i], mean, variance, support);
    for (Index p = 0; p + 1 < std::ssize(edges); ++p) {
      const Panel panel = rule(edges[p], edges[p + 1]);
      points.row(i).segment<3>(3 * p) = panel.at;
      weights.row(i).segment<3>(3 * p) = panel.weight;
    }
  }

  const Matrix f = predictor.distribution(rows, placement, points, threads);
  const KeyedRandom random(0, Stream::report);
  out.up_to = f.col(node_count);
  out.below = f.col(node_count + 1);
  for (Index i = 0; i < count; ++i) {
    const auto step = (points.row(i).head(node_count).array() >= y[i]).cast<double>();
    out.crps[i] =
        (weights.row(i).array() * (f.row(i).head(node_count).array() - step).square()).sum();
    out.standardised[i] = special::normal_quantile(
        std::lerp(out.below[i], out.up_to[i], random.uniform(rows.number[i])));
  }
  return out;
}

}  // namespace shardgp
