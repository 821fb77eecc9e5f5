#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// A deep GP, trained by doubly stochastic variational inference (Salimbeni and Deisenroth 2017).
const Method& deep_method();

}  // namespace shardgp
