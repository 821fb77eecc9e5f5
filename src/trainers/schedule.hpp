#pragma once

#include <limits>
#include <optional>

#include "core/matrix.hpp"

namespace shardgp {

/// When minibatch training slows down, and when it ends. Everything is keyed by the step.
///
/// Rates are level and then fall in a straight line to 0. With a set number of steps they fall
/// over the second half. Otherwise they start to fall when the objective has stopped rising.
struct Schedule {
  static constexpr Index window = 100;

  double window_sum = 0;
  double best = std::numeric_limits<double>::lowest();
  Index strikes = 0;
  Index decay_from = 0;  ///< 0 until the objective has levelled off

  /// Takes the objective of step `step`, in nats a row.
  void observe(Index step, double objective);
  /// For a step that is not observed. Observing starts again with the next whole window.
  void skip() { window_sum = 0; }

  [[nodiscard]] std::optional<Index> last_step(std::optional<Index> steps) const;
  [[nodiscard]] Index earliest_end(Index step) const;
  /// What multiplies the rates of step `step`.
  [[nodiscard]] double factor(Index step, std::optional<Index> steps) const;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("window_sum", self.window_sum);
    field("best", self.best);
    field("strikes", self.strikes);
    field("decay_from", self.decay_from);
  }
};

}  // namespace shardgp
