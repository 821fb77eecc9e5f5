#include "trainers/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace shardgp {
namespace {

// A window counts as progress if its mean exceeds the best so far by this many nats per row.
constexpr double least_gain = 1e-2;
constexpr Index patience = 4;
constexpr Index longest_level_phase = 50'000;

Index end_of_decay(Index from) { return from + std::max<Index>(500, from / 2); }

}  // namespace

void Schedule::hasten(double abundance) {
  window = std::lround(static_cast<double>(Schedule().window) / std::sqrt(abundance));
}

void Schedule::observe(Index step, double objective) {
  // A run that had `--steps` may be resumed without it, in the middle of a window. That partial
  // window is skipped.
  if (window_sum == 0 && step % window != 0) return;
  window_sum += objective;
  if (decay_from > 0 || (step + 1) % window != 0) return;
  const double mean = window_sum / static_cast<double>(window);
  window_sum = 0;
  if (mean > best + least_gain) {
    best = mean;
    stalled_windows = 0;
  } else {
    ++stalled_windows;
  }
  if (stalled_windows == patience || step >= longest_level_phase) decay_from = step + 1;
}

std::optional<Index> Schedule::last_step(std::optional<Index> steps) const {
  if (steps || decay_from == 0) return steps;
  return end_of_decay(decay_from);
}

bool Schedule::has_levelled_off() const { return stalled_windows == patience; }

Index Schedule::earliest_end(Index step) const {
  return end_of_decay((step / window + patience - stalled_windows) * window);
}

double Schedule::factor(Index step, std::optional<Index> steps) const {
  const auto last = last_step(steps);
  if (!last) return 1;
  const Index from = steps ? *steps / 2 : decay_from;
  return std::min(1.0, static_cast<double>(*last - step) / static_cast<double>(*last - from));
}

}  // namespace shardgp
