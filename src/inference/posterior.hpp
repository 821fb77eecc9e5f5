#pragma once

#include "inference/sparse_layer.hpp"

namespace shardgp {

/// Predictions for some rows, in the data's units.
struct Predictions {
  enum Column { mean, variance, lower, upper, latent_mean, latent_variance, column_count };
  Matrix numbers;      ///< rows × the columns above or, for a classifier, rows × classes
  Vector log_density;  ///< of the observed targets, where the rows have them
};

/// A model that is factorised once and then predicts, from any number of threads.
class Posterior {
 public:
  explicit Posterior(Fitted fitted);

  [[nodiscard]] const Specification& spec() const { return fitted_.gp->spec(); }

  /// Without `intervals`, the columns `lower` and `upper` may be left unset.
  [[nodiscard]] Predictions predict(const Chunk& rows, Placement placement, bool intervals = true,
                                    int threads = 1) const;

 private:
  void describe(const Tile& tile, const Marginals& q, bool intervals, Index first,
                Predictions& out) const;

  Fitted fitted_;
  SparseLayer layer_;
};

}  // namespace shardgp
