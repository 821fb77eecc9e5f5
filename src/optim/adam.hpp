#pragma once

#include "core/matrix.hpp"

namespace shardgp {

/// Adam (Kingma and Ba 2015), climbing.
struct Adam {
  Vector first;  ///< moments of the gradient
  Vector second;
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
