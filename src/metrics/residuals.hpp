#pragma once

#include "predict/predictor.hpp"

namespace shardgp {

/// How each observed number y stands to its predictive distribution function F.
struct Residuals {
  Vector below;  ///< P(Y < y)
  Vector up_to;  ///< P(Y ≤ y), which is more than that only for counts
  /// The standardised error Φ⁻¹(u), with u uniform between those two (Dunn and Smyth 1996). It is
  /// standard normal if F is right, and (y − mean)/sd if F is normal.
  Vector standardised;
  Vector crps;  ///< ∫ (F(t) − [t ≥ y])² dt
};

/// `predicted` is of the same rows, and needs no intervals.
Residuals residuals(const Predictor& predictor, const Chunk& rows, TargetColumns placement,
                    const Predictions& predicted, int threads = 1);

}  // namespace shardgp
