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
  Index step = 0;  ///< the training step, which seeds any Monte Carlo samples
  Derivatives derivatives = Derivatives::none;
  /// Only the stochastic objective (svgp), which is noisy anyway, uses this. The others always work
  /// in float64.
  Precision precision = Precision::float64;
};

}  // namespace shardgp
