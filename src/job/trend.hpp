#pragma once

#include "core/matrix.hpp"

namespace shardgp {

/// A coarse record of the objective over a whole run, which shows whether it was still rising. The
/// steps are pooled into a fixed number of bins, whose width doubles whenever they are full.
struct Trend {
  static constexpr Index bins = 64;

  Matrix sums = Matrix::Zero(3, bins);  ///< per bin: the count, the steps and the objective
  Index width = 1;

  void observe(Index step, double objective);

  /// Returns by how much the objective rose over the second half of the steps, going by a straight
  /// line through them, less two standard errors. It is infinite if there are too few steps to
  /// tell.
  [[nodiscard]] double late_gain() const;

  /// Returns whether that gain is too large for a converged run on this many rows.
  [[nodiscard]] bool is_rising(double rows) const { return late_gain() > 0.05 * rows; }

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("sums", self.sums);
    field("width", self.width);
  }
};

}  // namespace shardgp
