#include "search/screening.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/rows.hpp"
#include "linalg/blas.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// Converts a mean of `count` squared standard normal values into a standard normal score (Wilson
// and Hilferty 1931).
double normal_score(double mean_square, double count) {
  const double variance = 2 / (9 * count);
  return (std::cbrt(mean_square) - 1 + variance) / std::sqrt(variance);
}

// Returns a score that the largest of `tests` standard normal scores rarely exceeds.
double chance_limit(double tests) { return std::sqrt(2 * std::log(20 * tests)); }

// Returns the mean square of the Haar wavelet coefficients of `y` at each level. Level L cuts the
// values into 2ᴸ groups, and contrasts the two halves of each. For pure noise, every level gives
// the variance.
std::vector<double> haar_spectrum(const Vector& y) {
  const Index n = y.size();
  Vector totals = Vector::Zero(n + 1);
  std::partial_sum(y.begin(), y.end(), totals.begin() + 1);
  const auto mean = [&](RowRange rows) {
    return (totals[rows.end()] - totals[rows.first]) / static_cast<double>(rows.count);
  };
  std::vector<double> spectrum;
  for (Index groups = 1; 2 * groups <= n; groups *= 2) {
    double sum = 0;
    for (Index g = 0; g < groups; ++g) {
      const RowRange left = share_of(n, 2 * groups, 2 * g);
      const RowRange right = share_of(n, 2 * groups, 2 * g + 1);
      sum += std::pow(mean(left) - mean(right), 2) * static_cast<double>(left.count * right.count) /
             static_cast<double>(left.count + right.count);
    }
    spectrum.push_back(sum / static_cast<double>(groups));
  }
  return spectrum;
}

// Tests a standardised response that is sorted by one feature. A smooth effect fades from each
// level to the next, so a level that stands above the one before it shows an oscillation.
Effect main_effect(const Vector& y, double limit) {
  const std::vector<double> spectrum = haar_spectrum(y);
  Effect effect;
  double strongest_cycle = 0;
  for (std::size_t level = 0; level < spectrum.size(); ++level) {
    const Index groups = Index{1} << level;
    const auto count = static_cast<double>(groups);
    const double score = normal_score(spectrum[level], count);
    effect.evidence = std::max(effect.evidence, score);
    if (score > limit)
      effect.share += (spectrum[level] - 1) * count / static_cast<double>(y.size());
    const double excess = (spectrum[level] - spectrum.back()) * count;
    if (level >= 2 && spectrum[level] > spectrum[level - 1] / 2 && excess > strongest_cycle &&
        normal_score(spectrum[level] / spectrum.back(), count) > limit) {
      effect.groups = groups;
      strongest_cycle = excess;
    }
  }
  effect.is_significant = effect.evidence > limit;
  return effect;
}

Vector standardised(const Vector& y) {
  const Vector centred = y.array() - y.mean();
  return std::sqrt(y.size()) * centred.stableNormalized();
}

// Raises the evidence of both features of each product that correlates with `y`. The columns of
// `scores` are the features' standardised ranks.
void test_products(const Matrix& scores, const Vector& y, std::vector<Effect>& effects) {
  const Index d = scores.cols();
  Matrix sums(d, d);
  Matrix variances(d, d);
  const Matrix weighted = y.asDiagonal() * scores;
  blas::gemm(1, weighted, blas::Op::transposed, scores, blas::Op::plain, 0, view(sums));
  blas::gemm(1, Matrix(weighted.cwiseAbs2()), blas::Op::transposed, Matrix(scores.cwiseAbs2()),
             blas::Op::plain, 0, view(variances));
  const double limit = chance_limit(static_cast<double>(d * d));
  // The evidence is discounted, because there are far more products than features.
  const double discount = chance_limit(static_cast<double>(d)) / limit;
  for (Index a = 0; a < d; ++a) {
    for (Index b = 0; b < d; ++b) {
      const double score =
          variances(a, b) > 0 ? std::abs(sums(a, b)) / std::sqrt(variances(a, b)) : 0;
      effects[a].evidence = std::max(effects[a].evidence, discount * score);
      effects[a].is_significant |= score > limit;
    }
  }
}

}  // namespace

std::vector<Effect> screen_features(const ConstView& x, const Vector& y, KeyedRandom random) {
  constexpr Index most_features_in_products = 1000;
  const Index n = x.cols();
  const Index d = x.rows();
  const Vector response = standardised(y);
  const Vector tie_breaks = Vector::NullaryExpr(n, [&](Index i) { return random.uniform(i); });
  const Vector ranks = standardised(Vector::LinSpaced(n, 0, 1));
  const double limit = chance_limit(static_cast<double>(d) * std::log2(n + 1));
  std::vector<Effect> effects;
  Matrix scores(n, d);
  std::vector<Index> order(n);
  for (Index c = 0; c < d; ++c) {
    const Vector values = x.row(c);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(values[i], tie_breaks[i]); });
    effects.push_back(main_effect(response(order), limit));
    for (Index i = 0; i < n; ++i) scores(order[i], c) = ranks[i];
  }
  if (d <= most_features_in_products) test_products(scores, response, effects);
  return effects;
}

Vector evidence_in_errors(const ConstView& x, const Vector& errors,
                          const std::vector<Index>& known) {
  const Index n = x.cols();
  const Matrix points = x.transpose();
  const Eigen::ArrayXd e = standardised(errors);
  // The columns are for anywhere, and for where the known features are close.
  Eigen::ArrayX2d sums = Eigen::ArrayX2d::Zero(x.rows(), 2);
  Eigen::ArrayX2d squares = sums;
  for (Index i = 1; i < n; ++i) {
    const auto closeness = [&](Index c, double width) {
      return 1 / (1 + ((points.col(c).head(i).array() - points(i, c)) / width).square()).square();
    };
    const Eigen::ArrayXd products = e[i] * e.head(i);
    Eigen::ArrayXd local = products;
    for (const Index c : known) local *= closeness(c, 0.8 * std::sqrt(known.size()));
    for (Index c = 0; c < x.rows(); ++c) {
      // The mean closeness is taken off, so that a feature gets no credit for the known ones.
      Eigen::ArrayXd weight = closeness(c, 0.8);
      weight -= weight.mean();
      sums.row(c) += Eigen::Array2d((weight * products).sum(), (weight * local).sum());
      squares.row(c) +=
          Eigen::Array2d((weight * products).square().sum(), (weight * local).square().sum());
    }
  }
  return (squares > 0).select(sums / squares.sqrt(), 0).rowwise().maxCoeff();
}

std::vector<Index> nearest_neighbours(const ConstView& x) {
  const Matrix points = x.transpose();
  std::vector<Index> nearest(x.cols());
  Vector distances(x.cols());
  for (Index i = 0; i < x.cols(); ++i) {
    simd::squared_distances(points, columns(x, i, 1), view(distances));
    distances = (distances.array() > 0).select(distances, INFINITY);
    if (std::isinf(distances.minCoeff(&nearest[i]))) nearest[i] = i;
  }
  return nearest;
}

}  // namespace shardgp
