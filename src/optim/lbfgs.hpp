#pragma once

#include <functional>

#include "core/matrix.hpp"

namespace shardgp {

/// The history of steps that L-BFGS (Nocedal 1980) keeps, set up to maximise.
struct Lbfgs {
  static constexpr Index most_pairs = 40;

  Matrix moves;    ///< the last few steps, oldest first, one in each column
  Matrix changes;  ///< for each step, the gradient before it minus the gradient after it

  /// Returns the ascent direction: the estimated inverse of the negative Hessian, times `gradient`.
  /// With no history, it returns `gradient`, shortened if necessary to a norm of 1.
  [[nodiscard]] Vector direction(const Vector& gradient) const;
  void remember(const Vector& move, const Vector& change);

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("moves", self.moves);
    field("changes", self.changes);
  }
};

/// One trial of a line search: a step length, and the objective and its directional derivative at
/// that step.
struct Probe {
  double length = 0;
  double value = 0;
  double slope = 0;
};

/// Searches for a step length that meets the strong Wolfe conditions, starting at `first` and never
/// exceeding `longest`. `keep` is called right after each probe that is the best so far, and the
/// last such probe is the result. A value that is not finite is treated as a step that is too long.
/// Returns false if no probe increased the objective enough.
bool line_search(const Probe& start, double first, double longest,
                 const std::function<Probe(double)>& probe, const std::function<void()>& keep);

}  // namespace shardgp
