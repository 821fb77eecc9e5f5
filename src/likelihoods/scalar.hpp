#pragma once

#include "likelihoods/catalogue.hpp"
#include "likelihoods/quadrature.hpp"

/// Builds a `Likelihood` from a density p(y | f) with one latent value. The density is a struct
/// that is constructed from the likelihood's one parameter θ (0 if it has none), and has these
/// members:
///
///     Term constant(y)             the part of log p(y | f) that does not depend on f, and its
///                                  derivative with respect to θ
///     Term varying(y, f)           the rest, and its derivatives with respect to f and θ
///     Expected expected(y, q)      optional: the expectation of `varying` in closed form
///     Peak locate(y)            the f at which p(y | f) peaks, and the width of that peak
///     Moments moments(q)  the mean and variance of y when f ~ q, and their derivatives
///     double cdf(y, f)             the probability of an observation of at most y, given f
///     support, heavy_tailed        compile-time constants
namespace shardgp::scalar {

using quadrature::Normal;
using quadrature::Peak;

struct Term {
  double value = 0;
  double by_f = 0;
  double by_parameter = 0;
};

struct Expected : Term {
  double by_variance = 0;
};

/// The derivatives of a quantity with respect to the mean and the variance of f.
struct Slopes {
  double by_mean = 0;
  double by_variance = 0;
};

struct Moments {
  double mean;
  double variance;
  Slopes of_mean = {};
  Slopes of_variance = {};
};

/// Returns the mean and variance of y under f ~ q, and their derivatives, where y given f has mean
/// λ = exp f and variance `linear`·λ + `quadratic`·λ².
inline Moments log_link_moments(const Normal& q, double linear = 0, double quadratic = 0) {
  const double mean = std::exp(q.mean + q.variance() / 2);
  const double between = mean * mean * std::expm1(q.variance());
  const double second = between + mean * mean;  // E λ²
  const double rest = between + quadratic * second;
  return {mean,
          linear * mean + rest,
          {mean, mean / 2},
          {linear * mean + 2 * rest, linear * mean / 2 + 2 * rest + mean * mean}};
}

/// Returns the y at which `cdf` reaches `level`; for counts, the smallest such y.
double quantile(const special::Function& cdf, double level, Support support, Moments moments);

/// Returns the expectation of `density.varying` under f ~ q, in closed form if the density has one
/// and otherwise by Gauss–Hermite quadrature. The derivatives are those of the quadrature sum
/// itself, so they are exact for the objective that is reported.
template <class Density>
Expected expected(const Density& density, double y, const Normal& q) {
  if constexpr (requires { density.expected(y, q); }) {
    return density.expected(y, q);
  } else {
    Expected sum;
    for (const auto& [x, weight] : quadrature::hermite_nodes()) {
      const Term term = density.varying(y, q.mean + q.sd * x);
      sum.value += weight * term.value;
      sum.by_f += weight * term.by_f;
      sum.by_parameter += weight * term.by_parameter;
      sum.by_variance += weight * term.by_f * x;
    }
    sum.by_variance /= 2 * q.sd;
    return sum;
  }
}

template <class Density, class Base>
class Trained : public Base {
 public:
  explicit Trained(Slice parameter = {}) : parameter_(parameter) {}

  double row_terms(const Vector& values, const Tile& tile, const Marginals& q, Marginals& slopes,
                   Vector& gradient) const final {
    const Density p = density(values);
    double sum = 0;
    double by_parameter = 0;
    for (Index i = 0; i < tile.count(); ++i) {
      const double w = tile.weight(i);
      const Term fixed = p.constant(tile.y(i));
      const Expected rest = expected(p, tile.y(i), {q.mean(i), q.variance(i)});
      sum += w * (fixed.value + rest.value);
      by_parameter += w * (fixed.by_parameter + rest.by_parameter);
      slopes.mean(i) = w * rest.by_f;
      slopes.variance(i) = w * rest.by_variance;
    }
    parameter_.of(gradient).array() += by_parameter;
    return sum;
  }

  void log_predictive(const Vector& values, const Tile& tile, const Marginals& q,
                      View out) const final {
    const Density p = density(values);
    for (Index i = 0; i < tile.count(); ++i) {
      const double y = tile.y(i);
      std::optional<Peak> peak;
      if constexpr (Density::heavy_tailed) peak = p.locate(y);
      out(i) = p.constant(y).value + quadrature::log_expectation(
                                         {q.mean(i), q.variance(i)},
                                         [&](double f) { return p.varying(y, f).value; },
                                         [&](double f) { return p.varying(y, f).by_f; }, peak);
    }
  }

 protected:
  [[nodiscard]] virtual Density density(const Vector& values) const {
    return Density{parameter_.of(values).sum()};
  }

 private:
  Slice parameter_;
};

template <class Density>
class Numeric : public Trained<Density, Regression> {
 public:
  using Trained<Density, Regression>::Trained;

  void predict(const Vector& values, const Tile& /*tile*/, const Marginals& q, bool intervals,
               std::span<Predictive> out) const final {
    const Density p = this->density(values);
    for (Index i = 0; i < std::ssize(out); ++i) {
      const Normal latent(q.mean(i), q.variance(i));
      const auto below = [&](double y) { return marginal_cdf(p, latent, y); };
      const Moments moments = p.moments(latent);
      out[i] = {moments.mean, moments.variance};
      if (!intervals) continue;
      out[i].lower = quantile(below, 0.025, Density::support, moments);
      out[i].upper = quantile(below, 0.975, Density::support, moments);
    }
  }

  void predict_slopes(const Vector& values, const Marginals& q, Marginals& of_mean,
                      Marginals& of_variance) const final {
    const Density p = this->density(values);
    for (Index i = 0; i < (*q.mean).rows(); ++i) {
      const Moments moments = p.moments({q.mean(i), q.variance(i)});
      of_mean.mean(i) = moments.of_mean.by_mean;
      of_mean.variance(i) = moments.of_mean.by_variance;
      of_variance.mean(i) = moments.of_variance.by_mean;
      of_variance.variance(i) = moments.of_variance.by_variance;
    }
  }

  [[nodiscard]] double cdf(const Vector& values, const Tile& /*tile*/, const Marginals& q, Index i,
                           double y) const final {
    constexpr Support support = Density::support;
    if (support != Support::real && (support == Support::count ? y < 0 : y <= 0)) return 0;
    if (support == Support::unit_interval && y >= 1) return 1;
    return marginal_cdf(this->density(values), {q.mean(i), q.variance(i)}, y);
  }

 private:
  static double marginal_cdf(const Density& p, const Normal& latent, double y) {
    return quadrature::expectation(
        latent, [&](double f) { return p.cdf(y, f); }, p.locate(y));
  }
};

}  // namespace shardgp::scalar
