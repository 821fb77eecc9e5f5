#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// The exact GP. It is stored like a sparse one whose inducing inputs are all the training inputs.
const Method& exact_method();

/// Returns all rows of a request to condition an exact GP. Refuses them if its `order` would then
/// exceed `most`, where each row adds `per_row` to it. Collective.
Chunk rows_for_exact(const ConditioningRequest& request, Index per_row, Index most);

}  // namespace shardgp
