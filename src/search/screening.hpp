#pragma once

#include <vector>

#include "core/random.hpp"

namespace shardgp {

/// What simple tests, which fit no model, say about the effect of one feature on a response.
struct Effect {
  /// The strongest evidence for an effect, in standard deviations of what chance would give.
  double evidence = 0;
  bool is_significant = false;
  /// The share of the response's variance that the feature clearly explains by itself.
  double share = 0;
  /// If the response oscillates along this feature, the number of equal groups of rows in which
  /// that shows best, which is about twice the number of cycles. Otherwise it is 0.
  Index groups = 0;
};

/// Tests each feature of `x` (d × rows) for an effect on `y`, at every scale, and alone or in a
/// product with another feature. The tests use only the order of each feature's values, and
/// `random` breaks its ties.
std::vector<Effect> screen_features(const ConstView& x, const Vector& y, KeyedRandom random);

/// Returns, for each feature of the standardised `x` (d × rows), the evidence that rows which are
/// close in that feature have similar `errors`, either anywhere or where they are close in the
/// `known` features too. It is in standard deviations of what chance would give.
Vector evidence_in_errors(const ConstView& x, const Vector& errors,
                          const std::vector<Index>& known);

/// Returns, for each column of `x`, the nearest column that differs from it, or itself if there is
/// none.
std::vector<Index> nearest_neighbours(const ConstView& x);

}  // namespace shardgp
