#pragma once

#include "likelihoods/catalogue.hpp"

namespace shardgp {

/// y = f + noise of variance σ², which is learned, known for each row, or the sum of the two.
///
/// The sparse methods differ only in ℓ, one row's term in the objective. Here f is the latent mean,
/// s is the variance that comes from q(u), and d is the prior variance that the inducing points
/// leave unexplained. With e = (y − f)² + s and ν = σ² + αd,
///
///     ℓ = −½ log 2πν − e/2ν − penalty(d/σ²)
///
/// where penalty(r) is r/2 (Titsias), ½ log(1 + r) (the tight bound), 0 (DTC) or
/// (1 − α)/2α · log(1 + αr) (Power EP, which at α = 1 is FITC). ℓ is quadratic in f and linear in
/// s, so the optimal q(u) has a closed form.
class Gaussian final : public Regression {
 public:
  Gaussian(const Expression& call, const LikelihoodContext& context);

  [[nodiscard]] bool uses_unexplained() const override {
    return approximation_.penalty != Approximation::Penalty::trace;
  }
  double row_terms(const Vector& values, const Tile& tile, const Marginals& q, Marginals& slopes,
                   Vector& gradient) const override;
  void log_predictive(const Vector& values, const Tile& tile, const Marginals& q,
                      View out) const override;
  void predict(const Vector& values, const Tile& tile, const Marginals& q, bool intervals,
               std::span<Predictive> out) const override;
  void predict_slopes(const Vector& values, const Marginals& q, Marginals& of_mean,
                      Marginals& of_variance) const override;
  [[nodiscard]] double cdf(const Vector& values, const Tile& tile, const Marginals& q, Index i,
                           double y) const override;

  /// Returns the slice that holds the learned part of σ², which is empty if no part is learned.
  [[nodiscard]] Slice learned() const { return variance_; }
  /// Returns the noise variance σ² of row i.
  [[nodiscard]] double noise(const Vector& values, const Tile& tile, Index i) const {
    return variance_.of(values).sum() + (known_ ? tile.noise(i) : 0);
  }
  /// Returns ν for row i, whose unexplained variance is d.
  [[nodiscard]] double site_noise(const Vector& values, const Tile& tile, Index i, double d) const {
    return noise(values, tile, i) + approximation_.alpha * d;
  }

 private:
  [[nodiscard]] double total_variance(const Vector& values, const Tile& tile, const Marginals& q,
                                      Index i) const {
    const double scale = (*q.noise_scale).size() > 0 ? q.noise_scale(i) : 1;
    return q.variance(i) + scale * noise(values, tile, i);
  }

  Slice variance_;
  bool known_;
  Approximation approximation_;
};

/// Declares `likelihood.variance`. It starts at the argument `variance` if that is given, and
/// otherwise at a quarter of the target's variance.
Slice add_noise_variance(const Expression& call, const LikelihoodContext& context);

}  // namespace shardgp
