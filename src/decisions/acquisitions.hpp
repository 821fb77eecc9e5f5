#pragma once

#include "analysis/input_space.hpp"
#include "decisions/batch.hpp"
#include "decisions/goals.hpp"

namespace shardgp {

/// Calls its argument on each chunk of this rank's share of the candidates. Collective.
using CandidateScan = std::function<void(const std::function<void(const Chunk&)>&)>;

/// Where new runs may lie: at the `candidates` or, if there are none, anywhere in the `space`.
struct Region {
  const InputSpace& space;
  CandidateScan candidates = {};
};

/// Scores a run by how much it lowers the posterior variance, averaged over the region and summed
/// over the targets, each in units of its own variance (Cohn 1996). Collective.
Acquisition variance_reduction(const LoadedModel& model, const Region& region,
                               const Context& context, const Notify& progress);

/// Scores a run by the logarithm of its expected improvement times the probability that it meets
/// the limits (Ament et al. 2023). Warns if no run is likely to meet them. Collective.
Acquisition expected_improvement(const LoadedModel& model, const Region& region, Goal goal,
                                 const std::vector<Limit>& limits, const Context& context,
                                 const Notify& progress, const Notify& warn);

/// Returns log E max(z + ε, 0) for a standard normal ε, accurately even where that underflows.
double log_improvement(double z);

}  // namespace shardgp
