#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// The exact GP. It is stored like a sparse one whose inducing inputs are all the training inputs.
const Method& exact_method();

}  // namespace shardgp
