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

/// What a pass over the rows must compute. sparse_layer.hpp defines the symbols.
struct PassRequest {
  bool variances = true;  ///< If false, the variance s that comes from q is taken as 0.
  bool grams = false;     ///< Whether to sum G.
  /// Whether to compute the gradient with respect to the hyperparameters and Z. It needs
  /// `variances`.
  bool gradient = false;
  bool unexplained = false;  ///< Whether the row term has a derivative c with respect to d.
  /// The precision of the products with m × m matrices.
  Precision precision = Precision::float64;
};

}  // namespace shardgp
