#pragma once

#include "core/json.hpp"
#include "model/saved_model.hpp"

namespace shardgp {

/// Describes a model in the data's units, as `inspect` and `summary.json` show it.
Json describe(const SavedModel& model);

}  // namespace shardgp
