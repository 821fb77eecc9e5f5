#pragma once

#include "search/pilot.hpp"
#include "search/screening.hpp"

namespace shardgp {

/// Returns starting points that span short and long lengthscales, small and large noise, and the
/// features whose `effects` stand out. The default point is first, and the most promising follow.
/// No two are equal.
std::vector<Vector> planned_points(const Pilot& pilot, const std::vector<Effect>& effects);

/// Returns `count` random starting points, in which each term of the kernel has lengthscales and
/// periods of its own.
std::vector<Vector> random_points(const Pilot& pilot, const std::vector<Effect>& effects,
                                  Index count, KeyedRandom random);

/// Returns points that add, to the features that the pilot uses at its present point, those that
/// best explain its errors. There are none if the errors show no sign of another feature.
std::vector<Vector> points_with_more_features(Pilot& pilot);

}  // namespace shardgp
