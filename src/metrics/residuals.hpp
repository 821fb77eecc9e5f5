#pragma once

#include "predict/predictor.hpp"

namespace shardgp {

/// Compares each observed number y with its predictive cumulative distribution function F.
struct Residuals {
  Vector below;  ///< P(Y < y)
  Vector up_to;  ///< P(Y ≤ y), which exceeds `below` only for counts
  /// The standardised error Φ⁻¹(u), with u uniform between `below` and `up_to` (Dunn and Smyth
  /// 1996). It is standard normal if F is correct, and equals (y − mean)/sd if F is normal.
  Vector standardised;
  Vector crps;  ///< ∫ (F(t) − [t ≥ y])² dt
};

/// Computes the residuals of `rows`. `predicted` must hold the predictions for the same rows, and
/// need not include intervals.
Residuals residuals(const MarginalPredictor& predictor, const Chunk& rows, TargetColumns placement,
                    const Predictions& predicted, int threads = 1);

}  // namespace shardgp
