#pragma once

#include "decisions/propagate.hpp"
#include "plot/page.hpp"

namespace shardgp {

/// Returns the positions of the targets to show, with those that have a limit first.
std::vector<std::size_t> shown_targets(const LoadedModel& model, const std::vector<Limit>& limits);

/// Returns sentences that give the probability, and say what would narrow its interval.
std::vector<plot::Sentence> failure_verdict(const FailureProbability& failure, std::size_t limits);

/// Returns the HTML of `propagate --report`.
std::string propagation_report(const Propagated& found, const LoadedModel& model,
                               const InputSpace& space, const std::vector<Limit>& limits);

}  // namespace shardgp
