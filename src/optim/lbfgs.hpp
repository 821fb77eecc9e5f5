#pragma once

#include <functional>

#include "core/matrix.hpp"

namespace shardgp {

/// The memory of L-BFGS (Nocedal 1980), climbing.
struct Lbfgs {
  static constexpr Index most_pairs = 40;

  Matrix moves;    ///< the last few steps, oldest first, one in each column
  Matrix changes;  ///< the fall of the gradient over each

  /// The estimated inverse curvature times `gradient`. With no memory, it is at most 1 long.
  [[nodiscard]] Vector direction(const Vector& gradient) const;
  void remember(const Vector& move, const Vector& change);

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("moves", self.moves);
    field("changes", self.changes);
  }
};

/// The objective, and its slope along the direction, at a step length.
struct Probe {
  double length = 0;
  double value = 0;
  double slope = 0;
};

/// Looks for a step that meets the strong Wolfe conditions, trying `first` first and nothing above
/// `longest`. `keep` is called right after each probe that is the best so far; the last such one
/// is the result. A value that is not finite counts as too long a step. False if nothing rose.
bool line_search(const Probe& start, double first, double longest,
                 const std::function<Probe(double)>& probe, const std::function<void()>& keep);

}  // namespace shardgp
