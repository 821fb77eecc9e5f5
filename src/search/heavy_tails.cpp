#include "search/heavy_tails.hpp"

#include <algorithm>
#include <cmath>

namespace shardgp {
namespace {

// Returns a feature's distinct values in order. Repeats are left out, so that a value that most
// rows share, such as no rain, does not hide how the others are spread.
Eigen::ArrayXd distinct_values(const Chunk& sample, Index feature) {
  Vector values = (*sample.cells).row(feature);
  std::ranges::sort(values);
  return values.head(std::unique(values.begin(), values.end()) - values.begin());
}

double deviation(const Eigen::ArrayXd& x) {
  return (x - x.mean()).matrix().stableNorm() / std::sqrt(x.size());
}

double quartile_range(const Eigen::ArrayXd& sorted) {
  return sorted[3 * sorted.size() / 4] - sorted[sorted.size() / 4];
}

// The transform asinh((x − origin) / knee).
struct Transform {
  double origin;
  double knee;

  [[nodiscard]] Eigen::ArrayXd of(const Eigen::ArrayXd& x) const {
    return x.unaryExpr([&](double value) { return std::asinh((value - origin) / knee); });
  }

  // Returns the log likelihood of `x`, if its transformed values are taken to be normal.
  [[nodiscard]] double likelihood(const Eigen::ArrayXd& x) const {
    return -static_cast<double>(x.size()) * std::log(knee * deviation(of(x))) -
           ((x - origin) / knee).square().log1p().sum() / 2;
  }
};

// Returns the transform that makes `sorted` most nearly normal. Values of one sign get a plain
// logarithm unless another transform is clearly better.
Transform most_normal_transform(const Eigen::ArrayXd& sorted) {
  constexpr Index most_values = 500;
  constexpr int knees = 16;
  constexpr double clearly_better = 4;  // nats
  const Index n = sorted.size();
  const Index stride = 1 + n / most_values;
  const Eigen::ArrayXd x = sorted(Eigen::seq(stride / 2, n - 1, stride));
  double best = -std::numeric_limits<double>::infinity();
  Transform chosen{sorted[n / 2], quartile_range(sorted)};
  const auto consider = [&](Transform transform, double bonus) {
    const double merit = transform.likelihood(x) + bonus;
    if (!std::isfinite(merit) || merit <= best) return;
    best = merit;
    chosen = transform;
  };
  if (sorted[0] > 0 || sorted[n - 1] < 0)
    consider({0, sorted.abs().minCoeff() / 10}, clearly_better);
  for (const double origin : {0.0, sorted[n / 2], sorted[0], sorted[n - 1]}) {
    // Around a value of the sample, a tiny knee would make the likelihood as large as one likes.
    Eigen::ArrayXd distances = (sorted - origin).abs();
    std::ranges::sort(distances);
    const double least = distances[std::max<Index>(2, n / 100)];
    const double most = std::max(least, 2 * quartile_range(sorted));
    for (int k = 0; k < knees; ++k)
      consider({origin, least * std::pow(most / least, k / (knees - 1.0))}, 0);
  }
  return chosen;
}

}  // namespace

std::vector<Index> heavy_tailed_features(const Chunk& sample, Index features) {
  constexpr Index fewest_values = 15;
  // The standard deviation over the interquartile range is 0.74 for a normal distribution, 0.91 for
  // an exponential one, and 1.5 for exp z with a standard normal z.
  constexpr double heavy = 1.1;
  std::vector<Index> found;
  for (Index c = 0; c < features; ++c) {
    const Eigen::ArrayXd values = distinct_values(sample, c);
    if (values.size() >= fewest_values && deviation(values) > heavy * quartile_range(values))
      found.push_back(c);
  }
  return found;
}

Features with_transforms(Features features, const std::vector<Index>& chosen, const Chunk& sample) {
  if (chosen.empty()) return features;
  features.origin = features.knee = Vector::Zero(features.scale.size());
  for (const Index c : chosen) {
    const Transform transform = most_normal_transform(distinct_values(sample, c));
    const Eigen::ArrayXd values = transform.of((*sample.cells).row(c));
    features.origin[c] = transform.origin;
    features.knee[c] = transform.knee;
    features.centre[c] = values.mean();
    features.scale[c] = deviation(values);
    features.spread[c] = 1;
  }
  return features;
}

}  // namespace shardgp
