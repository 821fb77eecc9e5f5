#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// A mix has local maxima, and the start that suits each target alone can lead to a poor one. So
/// this climbs a short way from `start`, and from the same mix with the default kernels and noises,
/// and returns the θ that has got higher. The request's sample must hold all rows, and the noise
/// must be Gaussian. Each climb runs on one rank. Collective.
Vector better_of_two_starts(const FittedGp& start, const StartRequest& request);

}  // namespace shardgp
