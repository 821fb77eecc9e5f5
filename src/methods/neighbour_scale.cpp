#include "methods/neighbour_scale.hpp"

#include "likelihoods/special.hpp"
#include "methods/neighbour_scores.hpp"

namespace shardgp {
namespace {

// Returns a grid, in which equal reaches follow each other.
std::vector<LocalScale> scales_to_try() {
  std::vector<LocalScale> scales;
  for (const double reach : {2, 4, 8, 16}) {
    for (const double floor : {0.004, 0.016, 0.06, 0.12, 0.25, 0.4, 0.6, 0.8}) {
      for (const double slope : {0.12, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0, 1.25, 1.6, 2.0})
        scales.push_back({floor, slope, reach});
    }
  }
  return scales;
}

}  // namespace

// A narrow error bar on one outlier can cost more than it gains on hundreds of rows, and the sample
// has few outliers. So each scale is judged by its gain less three standard errors.
LocalScale choose_local_scale(const TargetProblem& problem, const ModelState& state) {
  const Index sample_rows = std::clamp<Index>((Index{1} << 19) / state.neighbours, 128, 3000);
  constexpr double standard_errors = 3;
  const std::vector<LocalScale> scales = scales_to_try();
  const Index count = std::ssize(scales);
  const auto add_gains = [&](LocalGp& local, const ConstView& neighbours, ExactSums& sums) {
    const Index k = neighbours.cols();
    if (k < NearbyErrors::rows) return;
    const double variance = local.unweighted(k, local.matrix()(k, k));
    const double square = special::square(local.matrix()(k + 1, k)) / variance;
    const NearbyErrors nearby = local.nearby_errors(neighbours);
    double mean_square = 0;
    for (Index s = 0; s < count; ++s) {
      if (s == 0 || scales[s].reach != scales[s - 1].reach)
        mean_square = nearby.mean_square(scales[s].reach);
      const double ratio =
          scales[s].for_errors(mean_square, nearby.typical_variance).ratio_at(variance);
      const double gain = (square - square / ratio - std::log(ratio)) / 2;
      sums.add(s, gain);
      sums.add(count + s, gain * gain);
    }
  };
  const NeighbourSample sample(problem.shard, problem.columns, *problem.kept, sample_rows,
                               problem.context, 5);
  const Eigen::ArrayXd means =
      sample.left_out_means(problem.gp, state, state.neighbours, 2 * count, add_gains);
  const Eigen::ArrayXd sure_gains =
      means.head(count) - standard_errors * (means.tail(count) / sample.count()).sqrt();
  Index best = 0;
  return sure_gains.maxCoeff(&best) > 0 ? scales[best] : LocalScale();
}

}  // namespace shardgp
