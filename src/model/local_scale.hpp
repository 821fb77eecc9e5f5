#pragma once

#include "core/matrix.hpp"

namespace shardgp {

/// How well a nearest-neighbour GP predicts the training rows that are nearest to a query, if each
/// of them is predicted from the others.
struct NearbyErrors {
  static constexpr Index rows = 32;  ///< A prediction from fewer neighbours is not rescaled.

  Vector squares;               ///< each squared error over its variance, with the nearest first
  double typical_variance = 0;  ///< the geometric mean of those variances

  /// Returns the mean of `squares`, with the weight exp(−j/reach) on the jth.
  [[nodiscard]] double mean_square(double reach) const {
    const Eigen::ArrayXd weights =
        Eigen::ArrayXd::LinSpaced(squares.size(), 0,
                                  static_cast<double>(1 - squares.size()) / reach)
            .exp();
    return (weights * squares.array()).sum() / weights.sum();
  }
};

/// The change in the predictive variance of one query. Only about as much variance as its
/// neighbours have themselves is multiplied. The rest is due to a gap, of which their errors say
/// nothing.
struct Rescaling {
  double factor = 1;
  double limit = INFINITY;

  /// Returns the new variance divided by the old.
  [[nodiscard]] double ratio_at(double variance) const {
    return variance <= limit ? factor : 1 + (factor - 1) * limit / variance;
  }
  /// Returns the derivative of the new variance with respect to the old.
  [[nodiscard]] double slope_at(double variance) const { return variance <= limit ? factor : 1; }
};

/// Lets the error bars of a nearest-neighbour GP follow the errors nearby. A query's variance is
/// multiplied by floor + slope · `NearbyErrors::mean_square(reach)`.
struct LocalScale {
  double floor = 1;
  double slope = 0;
  double reach = 1;

  [[nodiscard]] bool is_used() const { return slope > 0; }
  [[nodiscard]] Rescaling for_errors(double mean_square, double typical_variance) const {
    return {floor + slope * mean_square, 1.5 * typical_variance};
  }

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("floor", self.floor);
    field("slope", self.slope);
    field("reach", self.reach);
  }
};

}  // namespace shardgp
