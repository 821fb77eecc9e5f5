#pragma once

#include <memory>

#include "core/rows.hpp"
#include "core/tile.hpp"

namespace shardgp {

/// The marginals of q(f) at the t rows of a tile, for Q latent functions. The same struct also
/// holds derivatives with respect to those marginals. The symbols are those of docs/method.md.
struct Marginals {
  Buffer mean;         ///< t × Q: the latent mean f, or g = ∂/∂f
  Buffer variance;     ///< t × Q: the latent variance v = s + d, or h = ∂/∂v
  Buffer unexplained;  ///< t: the variance d that Z leaves unexplained, or c = ∂/∂d at fixed v
  Buffer noise_scale;  ///< t: a factor on the Gaussian noise of a prediction, or empty for 1

  void clear(Index rows, Index latents) {
    mean.zeros(rows, latents);
    variance.zeros(rows, latents);
    unexplained.zeros(rows);
  }
};

/// A summary of the predictive distribution of one new observation.
struct Predictive {
  double mean = 0;
  double variance = 0;
  double lower = 0;  ///< the 2.5% quantile
  double upper = 0;  ///< the 97.5% quantile
};

/// The standard normal distribution's 97.5% quantile.
constexpr double z95 = 1.959963984540054;

/// An observation model p(y | f), evaluated one tile of rows at a time and in the model's units. A
/// likelihood is immutable: the values of its parameters are passed to each call.
class Likelihood {
 public:
  Likelihood() = default;
  Likelihood(const Likelihood&) = delete;
  Likelihood& operator=(const Likelihood&) = delete;
  virtual ~Likelihood() = default;

  /// Returns Q, the number of latent functions.
  [[nodiscard]] virtual Index latents() const { return 1; }
  /// Returns whether a row's term in the objective depends on d other than through v.
  [[nodiscard]] virtual bool uses_unexplained() const { return false; }

  /// Returns Σ wᵢ ℓᵢ, where wᵢ is the weight of row i and ℓᵢ is its term in the objective (for the
  /// ELBO, its expected log likelihood). Fills `slopes`, which the caller has sized, with the sum's
  /// derivatives with respect to the marginals. Adds its gradient with respect to the likelihood's
  /// own parameters to `gradient`.
  virtual double row_terms(const Vector& values, const Tile& tile, const Marginals& q,
                           Marginals& slopes, Vector& gradient) const = 0;

  /// out(i) = log ∫ p(yᵢ | f) q(f) df
  virtual void log_predictive(const Vector& values, const Tile& tile, const Marginals& q,
                              View out) const = 0;
};

/// A likelihood for numeric targets.
class Regression : public Likelihood {
 public:
  /// Fills `out` with each row's predictive mean, variance and 95% interval. Intervals cost far
  /// more than moments, so they may be left out unless `intervals` is set.
  virtual void predict(const Vector& values, const Tile& tile, const Marginals& q, bool intervals,
                       std::span<Predictive> out) const = 0;

  /// Fills `of_mean` and `of_variance` with the derivatives of the predictive mean and variance
  /// with respect to the marginals `q`. The caller must have sized both and set them to 0.
  virtual void predict_slopes(const Vector& values, const Marginals& q, Marginals& of_mean,
                              Marginals& of_variance) const = 0;

  /// Returns the probability that a new observation at row i is at most y.
  [[nodiscard]] virtual double cdf(const Vector& values, const Tile& tile, const Marginals& q,
                                   Index i, double y) const = 0;
};

/// A likelihood for class labels, which are numbered from 0.
class Classification : public Likelihood {
 public:
  /// out(i, c) = p(yᵢ = c)
  virtual void probabilities(const Marginals& q, View out) const = 0;
};

using LikelihoodPtr = std::unique_ptr<const Likelihood>;

}  // namespace shardgp
