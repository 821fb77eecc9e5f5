#include "likelihoods/quadrature.hpp"

#include <limits>
#include <span>

namespace shardgp::quadrature {
namespace {

constexpr double reach = 8;  // standard deviations

// Calls visit(f, df) with each node f and its weight df. The nodes cover both the mean and the
// feature, and extend `reach` standard deviations beyond them on either side.
void sinh_nodes(const Normal& q, Peak peak, double du, auto visit) {
  const double width = std::clamp(peak.width, 1e-12 * q.sd, q.sd);
  const double low = std::asinh((std::min(q.mean - peak.at, 0.0) - reach * q.sd) / width);
  const double high = std::asinh((std::max(q.mean - peak.at, 0.0) + reach * q.sd) / width);
  if (!std::isfinite(high - low)) return;
  for (auto i = static_cast<int>(std::floor(low / du)); i * du < high + du; ++i) {
    const double grown = std::exp(i * du);
    visit(peak.at + width * (grown - 1 / grown) / 2, du * width * (grown + 1 / grown) / 2);
  }
}

// Returns the orthonormal Hermite polynomials of degrees `order` and one less, at x.
std::array<double, 2> hermite(int order, double x) {
  double current = 1;
  double previous = 0;
  for (int k = 0; k < order; ++k) {
    const double next = (x * current - std::sqrt(k) * previous) / std::sqrt(k + 1);
    previous = current;
    current = next;
  }
  return {current, previous};
}

template <int order>
std::array<Node, order> find_hermite_nodes() {
  std::array<Node, order> nodes{};
  for (int found = 0; found < order; ++found) {
    // Started to the right of all roots, Newton's method converges to the largest one. The roots
    // already found are divided out of the polynomial.
    double x = 2 * std::sqrt(order);
    for (int iteration = 0; iteration < 200; ++iteration) {
      const auto [value, lower] = hermite(order, x);
      double poles = 0;
      for (int j = 0; j < found; ++j) poles += 1 / (x - nodes[j].x);
      x -= value / (std::sqrt(order) * lower - value * poles);
    }
    nodes[found] = {x, 1 / (order * special::square(hermite(order, x)[1]))};
  }
  return nodes;
}

// Returns a rule that is good to about 1e-8 for a function whose features are `ratio` times as wide
// as the normal distribution.
std::span<const Node> rule_for(double ratio) {
  static const auto coarse = find_hermite_nodes<6>();
  static const auto medium = find_hermite_nodes<12>();
  if (ratio > 10) return coarse;
  if (ratio > 4) return medium;
  return hermite_nodes();
}

}  // namespace

const std::array<Node, hermite_order>& hermite_nodes() {
  static const auto nodes = find_hermite_nodes<hermite_order>();
  return nodes;
}

double expectation(const Normal& q, const special::Function& g, Peak peak) {
  double sum = 0;
  if (peak.width > q.sd || !(std::abs(peak.at - q.mean) < reach * q.sd)) {
    for (const auto& [x, weight] : rule_for(peak.width / q.sd)) {
      if (weight > 1e-12) sum += weight * g(q.mean + q.sd * x);
    }
    return sum;
  }
  sinh_nodes(q, peak, 0.15, [&](double f, double df) {
    if (std::abs(f - q.mean) > reach * q.sd) return;
    sum += df * std::exp(special::log_normal_pdf(f - q.mean, q.variance())) * g(f);
  });
  return sum;
}

double log_expectation(const Normal& q, const special::Function& log_g,
                       const special::Function& slope, std::optional<Peak> peak) {
  const auto log_joint = [&](double f) {
    return log_g(f) + special::log_normal_pdf(f - q.mean, q.variance());
  };
  if (!peak || peak->width > q.sd || std::abs(peak->at - q.mean) > reach * q.sd) {
    const auto descent = [&](double f) { return (f - q.mean) / q.variance() - slope(f); };
    const double mode = special::crossing(descent, q.mean, q.sd);
    const double nudge = 1e-4 * q.sd;
    const double curvature = (descent(mode + nudge) - descent(mode - nudge)) / (2 * nudge);
    peak = Peak{mode, curvature > 0 ? 1 / std::sqrt(curvature) : q.sd};
  }
  double top = std::numeric_limits<double>::lowest();
  double sum = 0;
  sinh_nodes(q, *peak, 0.1, [&](double f, double df) {
    const double value = log_joint(f);
    if (value > top) {
      sum *= std::exp(top - value);
      top = value;
    }
    if (std::isfinite(value)) sum += df * std::exp(value - top);
  });
  return top + std::log(sum);
}

}  // namespace shardgp::quadrature
