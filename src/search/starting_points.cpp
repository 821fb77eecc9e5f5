#include "search/starting_points.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "kernels/periodogram.hpp"

namespace shardgp {
namespace {

using Role = Parameters::Role;
using Subset = std::vector<Index>;

// The factor by which the lengthscale of a feature that is left out exceeds the default. Such a
// feature hardly affects the fit, but its gradient is still large enough to bring it back.
constexpr double left_out = 30;

// Returns the `count` features with the most evidence of an effect.
Subset strongest(const std::vector<Effect>& effects, Index count) {
  Subset order(effects.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index c) { return effects[c].evidence; });
  order.resize(std::min(count, std::ssize(order)));
  return order;
}

Subset significant(const std::vector<Effect>& effects) {
  Subset found;
  for (Index c = 0; c < std::ssize(effects); ++c) {
    if (effects[c].is_significant) found.push_back(c);
  }
  return found.empty() ? strongest(effects, 1) : found;
}

// Lengthscales for a function of some of the features, as multiples of the default ones.
class Stretch {
 public:
  Stretch(const Pilot& pilot, Subset features) : pilot_(pilot), features_(std::move(features)) {
    const Matrix x = spread()(features_).cwiseInverse().asDiagonal() *
                     (*pilot.rows().x)(features_, Eigen::indexing::all);
    const std::vector<Index> nearest = nearest_neighbours(x);
    Vector gaps = (x - x(Eigen::indexing::all, nearest)).colwise().norm();
    std::ranges::sort(gaps);
    const double gap = gaps[gaps.size() / 2];
    const double usual = default_length(std::ssize(features_));
    usual_ = usual / default_length(spread().size());
    shortest_ = gap > 0 ? std::min(3 * gap / usual, 0.5) : 0.5;
  }

  // At a `shortness` of 0 the lengthscales are the default for that many features. At 1 they are a
  // few times the distance between neighbouring rows.
  [[nodiscard]] Vector at(double shortness, double factor = 1) const {
    Vector stretch = Vector::Constant(spread().size(), left_out);
    stretch(features_).setConstant(factor * usual_ * std::pow(shortest_, shortness));
    return stretch;
  }

  // Returns the default lengthscales, but about a quarter of a cycle where the target oscillates.
  [[nodiscard]] Vector for_cycles(const std::vector<Effect>& effects) const {
    constexpr double range = 3.5;  // of a uniform feature, in standard deviations
    Vector stretch = at(0);
    for (Index c = 0; c < stretch.size(); ++c) {
      if (effects[c].groups == 0) continue;
      stretch[c] =
          range / static_cast<double>(2 * effects[c].groups) / default_length(stretch.size());
    }
    return stretch;
  }

 private:
  [[nodiscard]] const Vector& spread() const { return pilot_.gp().spec().features.spread; }
  [[nodiscard]] double default_length(Index features) const {
    return starting_reach(pilot_.rows().count(), features) * std::sqrt(features);
  }

  const Pilot& pilot_;
  Subset features_;
  double usual_;
  double shortest_;
};

void stretch_lengthscale(const Parameters::Entry& entry, const Vector& stretch, Vector& point) {
  const Vector own = stretch(entry.features);
  if (entry.is_per_feature()) {
    entry.slice.of(point).array() *= own.array();
  } else if (own.minCoeff() < left_out) {
    entry.slice.of(point) *= own.minCoeff();
  }
}

// Returns the default point with other lengthscales, and with `noise` as a share of the target's
// variance.
Vector varied(const Pilot& pilot, const Vector& stretch, double noise) {
  Vector point = pilot.default_point();
  for (const Parameters::Entry& entry : pilot.gp().parameters().entries()) {
    if (!pilot.may_move(entry)) continue;
    if (entry.role == Role::lengthscale) stretch_lengthscale(entry, stretch, point);
    if (entry.role == Role::noise)
      entry.slice.of(point).setConstant(noise * pilot.gp().spec().target.variance);
  }
  return point;
}

}  // namespace

std::vector<Vector> planned_points(const Pilot& pilot, const std::vector<Effect>& effects) {
  const Index d = std::ssize(effects);
  const Subset clear = significant(effects);
  const Stretch all(pilot, strongest(effects, d));
  const Stretch few(pilot, clear);
  std::vector<Vector> points = {pilot.default_point()};
  const auto add = [&](const Vector& stretch, double noise) {
    const Vector point = varied(pilot, stretch, noise);
    if (std::ranges::count(points, point) == 0) points.push_back(point);
  };
  if (std::ranges::any_of(effects, [](const Effect& effect) { return effect.groups > 0; }))
    add(few.for_cycles(effects), 0.1);
  if (std::ssize(clear) < d) add(few.at(0), 0.1);
  add(few.at(1), 0.001);
  add(all.at(0, 3), 0.001);
  add(few.at(0.6), 0.2);
  if (std::ssize(clear) + 2 < d)
    add(Stretch(pilot, strongest(effects, std::ssize(clear) + 2)).at(0), 0.1);
  if (std::ssize(clear) < d && d <= 5) add(all.at(1), 0.01);
  return points;
}

std::vector<Vector> points_with_more_features(Pilot& pilot) {
  constexpr double some_evidence = 2.5;
  constexpr std::size_t most_features = 8;  // with more, a few hundred rows have no close pairs
  const Vector& spread = pilot.gp().spec().features.spread;
  const Eigen::ArrayXd relevance = spread.cwiseQuotient(pilot.shortest_lengthscales(pilot.point()));
  Subset used;
  for (Index c = 0; c < relevance.size(); ++c) {
    if (relevance[c] >= relevance.maxCoeff() / 10) used.push_back(c);
  }
  if (used.size() >= std::min<std::size_t>(most_features, spread.size())) return {};
  const Matrix x = spread.cwiseInverse().asDiagonal() * *pilot.rows().x;
  Vector evidence = evidence_in_errors(x, pilot.errors(), used);
  evidence(used).setZero();
  std::vector<Vector> points;
  for (Index c = 0; points.size() < 2 && evidence.maxCoeff(&c) > some_evidence; evidence[c] = 0) {
    used.push_back(c);
    points.push_back(varied(pilot, Stretch(pilot, used).at(0.3), 0.1));
  }
  return points;
}

std::vector<Vector> random_points(const Pilot& pilot, const std::vector<Effect>& effects,
                                  Index count, KeyedRandom random) {
  constexpr Index peaks = 5;
  const Index d = std::ssize(effects);
  const Index clear = std::ssize(significant(effects));
  std::map<Index, Vector> frequencies;
  const auto peaks_along = [&](Index c) -> const Vector& {
    const auto [at, is_new] = frequencies.try_emplace(c);
    if (is_new) {
      at->second = strongest_frequencies((*pilot.rows().x).row(c), *pilot.rows().y,
                                         pilot.gp().spec().features.spread[c], peaks);
    }
    return at->second;
  };
  std::vector<Vector> points;
  for (Index k = 0; k < count; ++k) {
    RandomSequence draws(random, k);
    const auto up_to = [&](Index most) {
      return static_cast<Index>(std::pow(draws.uniform(), 2) * static_cast<double>(most));
    };
    const Stretch some(pilot, strongest(effects, 1 + up_to(std::min(2 * d, 2 * clear + 10))));
    Vector point = varied(pilot, Vector::Ones(d), 0.5 * std::pow(1e-4, draws.uniform()));
    for (const Parameters::Entry& entry : pilot.gp().parameters().entries()) {
      if (!pilot.may_move(entry)) continue;
      if (entry.role == Role::lengthscale) {
        const double shortness = draws.uniform();
        const Vector scatter = (0.7 * draws.normals(d)).array().exp();
        stretch_lengthscale(entry, some.at(shortness, 3 - 2 * shortness).cwiseProduct(scatter),
                            point);
      }
      for (Index j = 0; entry.role == Role::frequency && j < entry.slice.size; ++j)
        entry.slice.of(point)[j] = peaks_along(entry.features[j])[up_to(peaks)];
    }
    points.push_back(std::move(point));
  }
  return points;
}

}  // namespace shardgp
