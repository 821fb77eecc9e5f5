#pragma once

#include "core/matrix.hpp"

namespace shardgp {

/// The Adam optimiser (Kingma and Ba 2015), set up to maximise.
struct Adam {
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
