#pragma once

#include "analysis/input_space.hpp"
#include "core/context.hpp"

namespace shardgp {

/// A function of the inputs to minimise within the bounds of a space, under constraints.
struct SearchProblem {
  const InputSpace& space;
  /// Returns a row for each of the `rows`: the value, and then each constraint, which must be at
  /// most 0. They should vary on a scale of about 1. It is called from several threads at once.
  std::function<Matrix(const Chunk& rows)> evaluate;
  Index constraints = 0;
};

/// The best point of the unit cube that the search from one start has seen.
struct LocalOptimum {
  Vector point;
  double value = INFINITY;
  double violation = INFINITY;  ///< the sum of the constraints that are above 0

  [[nodiscard]] bool is_better_than(const LocalOptimum& other) const {
    return std::tie(violation, value) < std::tie(other.violation, other.value);
  }
};

/// Searches from starts all over the space, and from near the best of the `known` rows. Numbers are
/// moved by NLopt, and categories by trying each level. Returns the results with the best first.
/// Collective.
std::vector<LocalOptimum> search_from_many_starts(const SearchProblem& problem, const Chunk& known,
                                                  const Context& context, const Notify& progress);

/// Returns `count` points at distances from a thousandth to a third of the cube around `centre`,
/// which is the first of them.
Matrix points_around(const Vector& centre, Index count, RandomSequence sequence);

}  // namespace shardgp
