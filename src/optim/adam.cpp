#include "optim/adam.hpp"

#include <cmath>

namespace shardgp {
namespace {

constexpr double first_decay = 0.95;
// Gradients shrink by orders of magnitude early in a fit. With the usual decay of 0.999, the first
// large gradients would dominate the second moment and keep the updates tiny for thousands of
// steps.
constexpr double second_decay = 0.99;
// This is Adam's ε. The objective is a total in nats, so a gradient below this is rounding noise,
// which Adam would otherwise scale up to a full step.
constexpr double negligible = 1e-4;

}  // namespace

void Adam::ascend(std::span<double> x, std::span<const double> gradient, double rate) {
  const auto g = Eigen::ArrayXd::Map(gradient.data(), std::ssize(gradient));
  if (steps++ == 0) {
    first.setZero(g.size());
    second.setZero(g.size());
  }
  first = first_decay * first.array() + (1 - first_decay) * g;
  second = second_decay * second.array() + (1 - second_decay) * g.square();
  const double first_weight = 1 - std::pow(first_decay, steps);
  const double second_weight = 1 - std::pow(second_decay, steps);
  Eigen::ArrayXd::Map(x.data(), g.size()) +=
      rate / first_weight * first.array() / ((second.array() / second_weight).sqrt() + negligible);
}

}  // namespace shardgp
