#pragma once

#include "analysis/loaded_model.hpp"
#include "data/selection.hpp"
#include "data/shard.hpp"

namespace shardgp {

/// Tests whether a sample of new rows could have come from a model with Gaussian noise. Returns a
/// clause for each target whose errors are clearly larger than the model expects, with the worst
/// first. Collective.
///
/// The errors are whitened with their joint covariance, so that rows which share one error count
/// once. Under the model, their sum of squares then has a χ² distribution.
Names disagreements(const LoadedModel& model, const Shard& rows, const ColumnSelection& selection,
                    const Context& context);

}  // namespace shardgp
