#pragma once

#include "objectives/objective.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

/// Returns the objective for one channel. It is the log likelihood of a chain of blocks, each
/// conditioned on the one before:
///
///     log p(y₀, y₁) + Σₖ₌₁ [log p(yₖ, yₖ₊₁) − log p(yₖ)]
///
/// Row k holds the samples of blocks k and k + 1, for one channel after the other.
std::unique_ptr<Objective> make_chain(const Layout& layout, Index channel, const Scaling& level,
                                      Team& team);

}  // namespace shardgp::series
