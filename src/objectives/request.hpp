#pragma once

#include "core/matrix.hpp"
#include "linalg/precision.hpp"

namespace shardgp {

/// Which derivatives of the objective an evaluation computes.
enum class Derivatives {
  none,
  of_q,  ///< those with respect to the variational parameters
  all    ///< those with respect to θ as well
};

struct EvaluationRequest {
  Index step = 0;  ///< the key of any Monte Carlo draws
  Derivatives derivatives = Derivatives::none;
  Precision precision = Precision::float64;  ///< only an objective that is noisy anyway heeds it
};

}  // namespace shardgp
