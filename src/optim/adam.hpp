#pragma once

#include "core/matrix.hpp"

namespace shardgp {

/// The Adam optimiser (Kingma and Ba 2015), set up to maximise.
struct Adam {
  static constexpr double first_decay = 0.95;
  /// Gradients shrink by orders of magnitude early in a fit. With the usual decay of 0.999, the
  /// first large gradients would dominate the second moment and keep the updates tiny for thousands
  /// of steps.
  static constexpr double second_decay = 0.99;
  /// This is Adam's ε. The objective is a total in nats, so a gradient below this is rounding
  /// noise, which Adam would otherwise scale up to a full step.
  static constexpr double negligible = 1e-4;

  Vector first;   ///< the moving average of the gradient
  Vector second;  ///< the moving average of the squared gradient
  Index steps = 0;

  void ascend(std::span<double> x, std::span<const double> gradient, double rate);

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("first", self.first);
    field("second", self.second);
    field("steps", self.steps);
  }
};

}  // namespace shardgp
