#include "optim/ascent.hpp"

#include <cmath>

namespace shardgp {

Ascent::Ascent(Function function, const Vector& start, double small_gain)
    : function_(std::move(function)), small_gain_(small_gain), current_(evaluate(start)) {}

Ascent::Position Ascent::evaluate(const Vector& theta) const {
  Position found = function_(theta);
  if (std::isfinite(found.score) && found.gradient.allFinite()) return found;
  return {theta, -INFINITY, Vector::Zero(theta.size())};
}

bool Ascent::step() {
  constexpr double longest_stride = 2;  // the largest change of any element of θ in one step
  const Vector direction = memory_.direction(current_.gradient);
  const double slope = direction.dot(current_.gradient);
  Position trial;
  Position best;
  const auto probe = [&](double length) -> Probe {
    trial = evaluate(current_.theta + length * direction);
    return {length, trial.score, direction.dot(trial.gradient)};
  };
  if (!(slope > 1e-6) ||
      !line_search({0, current_.score, slope}, 1, longest_stride / direction.cwiseAbs().maxCoeff(),
                   probe, [&] { best = trial; }))
    return false;
  memory_.remember(best.theta - current_.theta, current_.gradient - best.gradient);
  idle_steps_ = best.score - current_.score < small_gain_ ? idle_steps_ + 1 : 0;
  current_ = std::move(best);
  return idle_steps_ < 3;
}

}  // namespace shardgp
