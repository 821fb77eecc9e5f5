#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// The default limit on Qm, the order of the joint q. A step costs about its cube.
constexpr Index usual_mixed_order = 2048;

/// Returns the form of the method `name` that trains a GP with a `Mixing`. Refuses a method that
/// has none.
const Method& mixed_method(const std::string& name);

}  // namespace shardgp
