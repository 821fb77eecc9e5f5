#pragma once

#include <memory>

#include "core/rows.hpp"
#include "core/tile.hpp"

namespace shardgp {

/// q(f) at the rows of a tile, for Q latent functions; or the derivatives of something by it.
struct Marginals {
  Buffer mean;         ///< t × Q: f, or g = ∂/∂f
  Buffer variance;     ///< t × Q: v = s + d, or h = ∂/∂v
  Buffer unexplained;  ///< t: d, or c = ∂/∂d at fixed v

  void clear(Index rows, Index latents) {
    mean.zeros(rows, latents);
    variance.zeros(rows, latents);
    unexplained.zeros(rows);
  }
};

/// The distribution of one new observation.
struct Predictive {
  double mean = 0;
  double variance = 0;
  double lower = 0;  ///< the 2.5% quantile
  double upper = 0;  ///< the 97.5% quantile
};

/// The standard normal distribution's 97.5% quantile.
constexpr double z95 = 1.959963984540054;

/// An observation model p(y | f), a tile at a time and in the model's units. Like a kernel, it
/// holds no values and never changes.
class Likelihood {
 public:
  Likelihood() = default;
  Likelihood(const Likelihood&) = delete;
  Likelihood& operator=(const Likelihood&) = delete;
  virtual ~Likelihood() = default;

  /// Q
  [[nodiscard]] virtual Index latents() const { return 1; }
  /// Whether the row term depends on d other than through v.
  [[nodiscard]] virtual bool uses_unexplained() const { return false; }

  /// Returns Σ wᵢ ℓᵢ. Fills `slopes`, which is already shaped, with its derivatives by the
  /// marginals, and adds those by the likelihood's own parameters to `gradient`.
  virtual double row_terms(const Vector& values, const Tile& tile, const Marginals& q,
                           Marginals& slopes, Vector& gradient) const = 0;

  /// out(i) = log ∫ p(yᵢ | f) q(f) df
  virtual void log_predictive(const Vector& values, const Tile& tile, const Marginals& q,
                              View out) const = 0;
};

/// A likelihood of numbers.
class Regression : public Likelihood {
 public:
  /// Intervals cost far more than moments, and may be left out unless `intervals` is set.
  virtual void predict(const Vector& values, const Tile& tile, const Marginals& q, bool intervals,
                       std::span<Predictive> out) const = 0;

  /// Fills the derivatives by `q` of the mean and of the variance that `predict` gives. Both
  /// are already shaped, and 0.
  virtual void predict_slopes(const Vector& values, const Marginals& q, Marginals& of_mean,
                              Marginals& of_variance) const = 0;

  /// The probability that a new observation at row i is at most y.
  [[nodiscard]] virtual double cdf(const Vector& values, const Tile& tile, const Marginals& q,
                                   Index i, double y) const = 0;
};

/// A likelihood of classes, which are numbered from 0.
class Classification : public Likelihood {
 public:
  /// out(i, c) = p(yᵢ = c)
  virtual void probabilities(const Marginals& q, View out) const = 0;
};

using LikelihoodPtr = std::unique_ptr<const Likelihood>;

}  // namespace shardgp
