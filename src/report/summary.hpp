#pragma once

#include "core/metrics.hpp"
#include "core/text.hpp"

/// What is said about many targets at once.
namespace shardgp {

/// Returns sentences on the accuracy and the error bars of the targets that have these scores.
std::string summary_of(const std::vector<Metrics>& scores);

/// Returns the positions of the `count` targets that are predicted worst, with the worst first.
std::vector<std::size_t> worst_targets(const std::vector<Metrics>& scores, std::size_t count);

}  // namespace shardgp
