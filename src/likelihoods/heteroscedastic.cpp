#include "likelihoods/gaussian.hpp"
#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

using quadrature::Normal;
using special::square;

// y ~ N(f, σ² exp(b g)), with a second latent function g. The two share a kernel, so the learned
// gain b sets how much the noise varies.
class Heteroscedastic final : public Regression {
 public:
  Heteroscedastic(const Expression& call, const LikelihoodContext& context)
      : variance_(add_noise_variance(call, context)),
        gain_(context.parameters->add_positive("likelihood.gain", 1 / std::sqrt(context.variance),
                                               1 / context.unit)) {}

  [[nodiscard]] Index latents() const override { return 2; }

  double row_terms(const Vector& values, const Tile& tile, const Marginals& q, Marginals& slopes,
                   Vector& gradient) const override {
    const double b = values[gain_.offset];
    double sum = 0;
    for (Index i = 0; i < tile.count(); ++i) {
      const double w = tile.weight(i);
      const double log_noise = std::log(values[variance_.offset]) + b * q.mean(i, 1);
      // This is the expectation of the noise precision under q.
      const double precision = std::exp(b * b * q.variance(i, 1) / 2 - log_noise);
      const double residual = tile.y(i) - q.mean(i, 0);
      const double misfit = (square(residual) + q.variance(i, 0)) * precision;
      const double by_log_noise = w * (misfit - 1) / 2;
      sum -= w * (special::log_two_pi + log_noise + misfit) / 2;
      slopes.mean(i, 0) = w * residual * precision;
      slopes.variance(i, 0) = -w * precision / 2;
      slopes.mean(i, 1) = b * by_log_noise;
      slopes.variance(i, 1) = -w * misfit * b * b / 4;
      gradient[variance_.offset] += by_log_noise / values[variance_.offset];
      gradient[gain_.offset] += by_log_noise * q.mean(i, 1) - w * misfit * b * q.variance(i, 1) / 2;
    }
    return sum;
  }

  void log_predictive(const Vector& values, const Tile& tile, const Marginals& q,
                      View out) const override {
    for (Index i = 0; i < tile.count(); ++i) {
      const double error = tile.y(i) - q.mean(i);
      const auto total = [&](double u) { return q.variance(i) + std::exp(u); };
      out(i) = quadrature::log_expectation(
          log_noise(values, q, i),
          [&](double u) { return special::log_normal_pdf(error, total(u)); },
          [&](double u) { return std::exp(u) / total(u) * (square(error) / total(u) - 1) / 2; });
    }
  }

  void predict(const Vector& values, const Tile& tile, const Marginals& q, bool intervals,
               std::span<Predictive> out) const override {
    for (Index i = 0; i < std::ssize(out); ++i) {
      const Normal noise = log_noise(values, q, i);
      const auto below = [&](double error) { return cdf(values, tile, q, i, q.mean(i) + error); };
      const double variance = q.variance(i) + scalar::log_link_moments(noise).mean;
      const double typical = q.variance(i) + std::exp(noise.mean);
      const double half =
          intervals ? scalar::quantile(below, 0.975, Support::real, {0, typical}) : 0;
      out[i] = {q.mean(i), variance, q.mean(i) - half, q.mean(i) + half};
    }
  }

  void predict_slopes(const Vector& values, const Marginals& q, Marginals& of_mean,
                      Marginals& of_variance) const override {
    const double b = values[gain_.offset];
    for (Index i = 0; i < (*q.mean).rows(); ++i) {
      const scalar::Slopes noise = scalar::log_link_moments(log_noise(values, q, i)).of_mean;
      of_mean.mean(i, 0) = of_variance.variance(i, 0) = 1;
      of_variance.mean(i, 1) = b * noise.by_mean;
      of_variance.variance(i, 1) = b * b * noise.by_variance;
    }
  }

  [[nodiscard]] double cdf(const Vector& values, const Tile& /*tile*/, const Marginals& q, Index i,
                           double y) const override {
    const double error = y - q.mean(i);
    const auto given = [&](double u) {
      return special::normal_cdf(error / std::sqrt(q.variance(i) + std::exp(u)));
    };
    return quadrature::expectation(log_noise(values, q, i), given, {std::log(square(error)), 1});
  }

 private:
  [[nodiscard]] Normal log_noise(const Vector& values, const Marginals& q, Index i) const {
    const double b = values[gain_.offset];
    return {std::log(values[variance_.offset]) + b * q.mean(i, 1), b * b * q.variance(i, 1)};
  }

  Slice variance_;
  Slice gain_;
};

}  // namespace

LikelihoodPtr make_heteroscedastic(const Expression& call, const LikelihoodContext& context) {
  return std::make_unique<Heteroscedastic>(call, context);
}

}  // namespace shardgp
