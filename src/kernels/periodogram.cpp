#include "kernels/periodogram.hpp"

#include <algorithm>
#include <numbers>

namespace shardgp {
namespace {

constexpr Index points_per_peak = 4;
constexpr Index most_cycles = 500;

// Returns the peaks of the periodogram of y against x as (power, frequency), the highest first.
std::vector<std::pair<double, double>> peaks(const Eigen::ArrayXd& x, Eigen::ArrayXd y) {
  const double range = x.maxCoeff() - x.minCoeff();
  if (range == 0) return {};
  const Eigen::ArrayXd centred = x - x.mean();
  y -= y.mean() + centred * (centred * y).sum() / centred.square().sum();

  // From one frequency to the next, each row's term y exp(2πi f x) rotates by a fixed angle.
  const double spacing = 1 / (points_per_peak * range);
  const Eigen::ArrayXd angle = 2 * std::numbers::pi * spacing * centred;
  const Eigen::ArrayXd cos = angle.cos();
  const Eigen::ArrayXd sin = angle.sin();
  Eigen::ArrayXd re = y;
  Eigen::ArrayXd im = 0 * y;
  Vector power(points_per_peak * std::min(most_cycles, x.size() / 2));
  for (double& p : power) {
    p = re.sum() * re.sum() + im.sum() * im.sum();
    const Eigen::ArrayXd turned = re * cos - im * sin;
    im = re * sin + im * cos;
    re = turned;
  }
  std::vector<std::pair<double, double>> found;
  for (Index i = 1; i + 1 < power.size(); ++i) {
    if (power[i] > power[i - 1] && power[i] >= power[i + 1]) {
      found.emplace_back(power[i], static_cast<double>(i) * spacing);
    }
  }
  std::ranges::sort(found, std::greater());
  return found;
}

}  // namespace

Vector strongest_frequencies(const Vector& x, const Vector& y, double spread, Index count) {
  std::vector<std::pair<double, double>> found;
  if (y.size() > 0) found = peaks(x, y);
  Vector result(count);
  for (Index q = 0; q < count; ++q)
    result[q] = q < std::ssize(found) ? found[q].second : static_cast<double>(q + 1) / (4 * spread);
  return result;
}

Matrix strongest_frequencies(const KernelContext& context, Index count) {
  Matrix result(count, context.dims());
  for (Index c = 0; c < context.dims(); ++c) {
    const Vector x = context.sample_y.size() > 0 ? Vector(context.sample_x.row(c)) : Vector();
    result.col(c) =
        strongest_frequencies(x, context.sample_y, context.spread[c], (context.repeat + 1) * count)
            .tail(count);
  }
  return result;
}

Vector starting_frequencies(const Expression& call, const KernelContext& context) {
  if (call.has("period"))
    return KernelContext::per_feature(call, "period", context.unit).cwiseInverse();
  return strongest_frequencies(context, 1).transpose();
}

Slice add_frequency(const KernelContext& context, const Vector& start) {
  // The scale is chosen so that a change of 1 in θ shifts the phase by a tenth of a cycle over one
  // standard deviation of the feature.
  return context.parameters->add_free(context.prefix + ".frequency", start,
                                      context.unit.cwiseInverse(),
                                      0.1 * context.spread.cwiseInverse());
}

}  // namespace shardgp
