#pragma once

#include "model/fitted_gp.hpp"
#include "predict/mixture.hpp"

namespace shardgp {

/// Predictions for some rows, in the data's units.
struct Predictions {
  using enum PredictiveMixture::Column;
  Matrix numbers;      ///< rows × those columns or, for a classifier, rows × classes
  Vector log_density;  ///< of the observed targets, where the rows have them
};

/// The derivatives of the columns `mean` and `variance`: rows × features, in the data's units.
struct InputGradients {
  Matrix mean;
  Matrix variance;
};

class LayerStack;

/// A model that is factorised once and then predicts, from any number of threads.
class Posterior {
 public:
  explicit Posterior(FittedGp fitted);

  [[nodiscard]] const FittedGp& fitted() const;
  [[nodiscard]] const Specification& spec() const { return fitted().gp->spec(); }
  [[nodiscard]] const LayerStack& stack() const { return *stack_; }

  /// Without `intervals`, the columns `lower` and `upper` may be left unset.
  [[nodiscard]] Predictions predict(const Chunk& rows, TargetColumns placement,
                                    bool intervals = true, int threads = 1) const;

  /// For a regression: the predictive distribution function of each row, at `points` (rows × any
  /// number), which are in the data's units.
  [[nodiscard]] Matrix distribution(const Chunk& rows, TargetColumns placement,
                                    const Matrix& points, int threads = 1) const;

  /// Refuses a classifier.
  [[nodiscard]] InputGradients gradients(const Chunk& rows, int threads = 1) const;

  /// Of the latent function between all pairs of rows. Its diagonal is `latent_variance`. A deep
  /// model's correlations are estimated from draws.
  [[nodiscard]] Matrix covariance(const Chunk& rows) const;

  /// Refuses a classifier, for which there is no such thing as `what`.
  void require_numbers(const char* what) const;

 private:
  std::shared_ptr<const LayerStack> stack_;
};

}  // namespace shardgp
