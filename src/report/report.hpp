#pragma once

#include "analysis/table_scores.hpp"

namespace shardgp {

/// Readies the predictor of one target for some rows.
using Fetch = std::function<void(std::size_t, const Chunk&)>;

/// Returns the HTML of `--report`. Its size does not depend on the number of rows. `method` holds
/// sentences on which rows the model was trained on, and which it was scored on.
std::string report(const LoadedModel& model, const TableScores& scored, const std::string& method,
                   int threads, const Fetch& fetch);

}  // namespace shardgp
