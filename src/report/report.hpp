#pragma once

#include "analysis/table_scores.hpp"

namespace shardgp {

/// Returns the HTML of `evaluate --report`. Its size does not depend on the number of rows.
std::string report(const LoadedModel& model, const TableScores& scored, int threads);

}  // namespace shardgp
