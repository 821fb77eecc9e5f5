#pragma once

#include <limits>
#include <optional>

#include "core/matrix.hpp"

namespace shardgp {

/// Decides when the step sizes of minibatch training decay, and when training ends. Everything is
/// counted in steps.
///
/// The step sizes are constant at first, and then decay linearly to zero. With a set number of
/// steps, they decay over the second half. Otherwise the decay starts when the objective has
/// stopped rising.
struct Schedule {
  Index window = 100;  ///< the steps over which the objective is averaged

  double window_sum = 0;
  double best = std::numeric_limits<double>::lowest();
  Index stalled_windows = 0;
  /// The step at which the decay starts, or 0 until the objective has levelled off.
  Index decay_from = 0;

  /// Shortens the windows for batches that are `abundance` times the usual size.
  void hasten(double abundance);

  /// Records the objective at step `step`, in nats per row.
  void observe(Index step, double objective);
  /// Call this instead of `observe` for a step that is not recorded. Recording starts again with
  /// the next whole window.
  void skip() { window_sum = 0; }

  [[nodiscard]] std::optional<Index> last_step(std::optional<Index> steps) const;
  [[nodiscard]] bool has_levelled_off() const;
  [[nodiscard]] Index earliest_end(Index step) const;
  /// Returns the factor, between 0 and 1, that multiplies the step sizes at step `step`.
  [[nodiscard]] double factor(Index step, std::optional<Index> steps) const;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("window_sum", self.window_sum);
    field("best", self.best);
    field("strikes", self.stalled_windows);
    field("decay_from", self.decay_from);
  }
};

}  // namespace shardgp
