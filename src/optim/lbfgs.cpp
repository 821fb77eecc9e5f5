#include "optim/lbfgs.hpp"

#include <algorithm>
#include <cmath>

namespace shardgp {
namespace {

// Returns the step length that maximises the cubic interpolant of two probes, kept away from both
// ends of the interval.
double interpolate(const Probe& a, const Probe& b) {
  const double width = b.length - a.length;
  if (!std::isfinite(b.value + b.slope)) return a.length + 0.2 * width;
  const double d1 = 3 * (b.value - a.value) / width - a.slope - b.slope;
  const double d2 = std::copysign(std::sqrt(d1 * d1 - a.slope * b.slope), width);
  const double share = 1 - (d2 - b.slope - d1) / (a.slope - b.slope + 2 * d2);
  return a.length + width * (std::isfinite(share) ? std::clamp(share, 0.1, 0.9) : 0.5);
}

}  // namespace

Vector Lbfgs::direction(const Vector& gradient) const {
  const Index count = moves.cols();
  if (count == 0) return gradient / std::max(1.0, gradient.norm());
  Vector result = gradient;
  Vector weights(count);
  const Vector curvatures = moves.cwiseProduct(changes).colwise().sum();
  for (Index i = count - 1; i >= 0; --i) {
    weights[i] = moves.col(i).dot(result) / curvatures[i];
    result -= weights[i] * changes.col(i);
  }
  result *= curvatures[count - 1] / changes.col(count - 1).squaredNorm();
  for (Index i = 0; i < count; ++i) {
    result += (weights[i] - changes.col(i).dot(result) / curvatures[i]) * moves.col(i);
  }
  return result;
}

void Lbfgs::remember(const Vector& move, const Vector& change) {
  if (!(move.dot(change) > 1e-10 * move.norm() * change.norm())) return;
  const auto append = [](Matrix& history, const Vector& column) {
    const Index kept = std::min(history.cols(), most_pairs - 1);
    Matrix next(column.size(), kept + 1);
    if (kept > 0) next.leftCols(kept) = history.rightCols(kept);
    next.col(kept) = column;
    history.swap(next);
  };
  append(moves, move);
  append(changes, change);
}

bool line_search(const Probe& start, double first, double longest,
                 const std::function<Probe(double)>& probe, const std::function<void()>& keep) {
  constexpr double sufficient_rise = 1e-4;
  constexpr double sufficient_flattening = 0.9;
  constexpr int most_probes = 15;
  Probe best = start;
  Probe other;  // Once `bracketed` is set, a maximum lies between this probe and `best`.
  bool bracketed = false;
  double length = std::min(first, longest);
  for (int probes = 0; probes < most_probes; ++probes) {
    const Probe trial = probe(length);
    const bool rose = std::isfinite(trial.value + trial.slope) && trial.value > best.value &&
                      trial.value >= start.value + sufficient_rise * length * start.slope;
    if (rose) {
      keep();
      if (std::abs(trial.slope) <= sufficient_flattening * start.slope) return true;
      if (trial.slope * (trial.length - best.length) < 0) {
        other = best;
        bracketed = true;
      }
      best = trial;
      if (!bracketed && length == longest) return true;
    } else {
      other = trial;
      bracketed = true;
    }
    length = bracketed ? interpolate(best, other) : std::min(4 * length, longest);
  }
  return best.length > 0;
}

}  // namespace shardgp
