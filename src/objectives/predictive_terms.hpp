#pragma once

#include "likelihoods/gaussian.hpp"

namespace shardgp {

/// The row terms of the predictive objective (Jankowiak, Pleiss and Gardner 2020). A row's term is
/// the log density that the model predicts for it. With S paths through any inner layers,
///
///     ℓ = log (1/S) Σₛ N(y; fₛ, νₛ),       νₛ = σ² + vₛ.
///
/// So the latent variance v counts as noise, where the ELBO takes it for a misfit.
class PredictiveTerms {
 public:
  /// Starts a tile that has this many rows and paths.
  void begin(Index rows, Index paths);
  /// Takes the last layer's marginals along one path.
  void set_path(Index path, const Gaussian& likelihood, const Vector& values, const Tile& tile,
                const Marginals& q);
  /// Returns Σ wᵢ ℓᵢ once all paths are set, and adds its derivative with respect to σ² to
  /// `gradient`.
  double conclude(const Gaussian& likelihood, const Tile& tile, Vector& gradient);

  /// Fills the sum's derivatives with respect to one path's marginals.
  void slopes_of(Index path, Marginals& slopes) const;
  /// Returns the derivatives with respect to v that the ELBO would have if its noise were νₛ. They
  /// give the Gauss–Newton approximation to the curvature with respect to μ.
  [[nodiscard]] Vector curvature_of(Index path) const {
    return -shares_.col(path) / (2 * variances_.col(path));
  }

 private:
  // Each is rows × paths.
  Eigen::ArrayXXd errors_;
  Eigen::ArrayXXd variances_;  // ν
  Eigen::ArrayXXd shares_;     // a path's share of its row's density, times the row's weight
  Eigen::ArrayXXd by_variance_;
};

}  // namespace shardgp
