#pragma once

#include "search/pilot.hpp"
#include "search/search.hpp"

/// How the best point of a pilot, an exact GP on a sample, becomes the start of the real model.
namespace shardgp {

/// Returns whether a sparse model of a larger table had better begin at the default start, given
/// that the pilot reached its point from there. It had not if most of many inputs have to be
/// discarded, or if lengthscales have to shrink a long way while a learned noise could hide the
/// detail.
bool is_safe_from_defaults(const Pilot& pilot, const StartRequest& request);

/// Sets the values of `found`, and the resolution of its features, from the point that the pilot
/// has reached.
void hand_over(Pilot& pilot, const StartRequest& request, FoundStart& found);

}  // namespace shardgp
