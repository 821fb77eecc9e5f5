#pragma once

#include "methods/method.hpp"

namespace shardgp {

// The sparse methods for Gaussian noise whose optimal q has a closed form. L-BFGS trains them on
// all rows.

/// Titsias's (2009) variational bound.
const Method& sgpr_method();
/// The fully independent training conditional.
const Method& fitc_method();
/// The deterministic training conditional.
const Method& dtc_method();
/// Power expectation propagation, which lies between `sgpr` and `fitc`.
const Method& pep_method();

}  // namespace shardgp
