#include "optim/adam.hpp"

#include <cmath>

namespace shardgp {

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
