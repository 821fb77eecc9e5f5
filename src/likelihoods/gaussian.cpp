#include "likelihoods/gaussian.hpp"

#include "likelihoods/special.hpp"

namespace shardgp {
namespace {

struct Penalty {
  double value;
  double slope;
};

Penalty penalty(const Approximation& approximation, double u) {
  const double alpha = approximation.alpha;
  switch (approximation.penalty) {
    case Approximation::Penalty::trace:
      return {u / 2, 0.5};
    case Approximation::Penalty::tight:
      return {std::log1p(u) / 2, 0.5 / (1 + u)};
    case Approximation::Penalty::power_ep:
      return {(1 - alpha) / (2 * alpha) * std::log1p(alpha * u), (1 - alpha) / (2 + 2 * alpha * u)};
    default:
      return {0, 0};
  }
}

}  // namespace

Slice add_noise_variance(const Expression& call, const LikelihoodContext& context) {
  const double unit = context.unit * context.unit;
  const double start = call.positive("variance").value_or(0.25 * context.variance * unit) / unit;
  // Without a floor, noise-free data would drive the variance to 0 and the objective to infinity.
  const double floor = std::min(1e-10 * context.variance, start / 2);
  Parameters& parameters = *context.parameters;
  const Slice slice = parameters.add_positive("likelihood.variance", start, unit, floor);
  Parameters::Entry& entry = parameters.entries_from(0).back();
  entry.role = Parameters::Role::noise;
  entry.is_given = call.has("variance");
  return slice;
}

Gaussian::Gaussian(const Expression& call, const LikelihoodContext& context)
    : known_(!noise_column(call).name.empty()), approximation_(context.approximation) {
  if (!known_ || call.has("variance")) variance_ = add_noise_variance(call, context);
}

double Gaussian::row_terms(const Vector& values, const Tile& tile, const Marginals& q,
                           Marginals& slopes, Vector& gradient) const {
  double sum = 0;
  double by_noise = 0;
  for (Index i = 0; i < tile.count(); ++i) {
    const double w = tile.weight(i);
    const double sigma2 = noise(values, tile, i);
    const double d = std::max(q.unexplained(i), 0.0);
    const double residual = tile.y(i) - q.mean(i);
    const double e = residual * residual + q.variance(i) - q.unexplained(i);
    const double nu = sigma2 + approximation_.alpha * d;
    const Penalty cost = penalty(approximation_, d / sigma2);
    const double by_nu = (e / nu - 1) / (2 * nu);

    sum += w * (-0.5 * (special::log_two_pi + std::log(nu) + e / nu) - cost.value);
    by_noise += w * (by_nu + cost.slope * d / (sigma2 * sigma2));
    slopes.mean(i) = w * residual / nu;
    slopes.variance(i) = -w / (2 * nu);
    slopes.unexplained(i) = w * (0.5 / nu + approximation_.alpha * by_nu - cost.slope / sigma2);
  }
  variance_.of(gradient).array() += by_noise;
  return sum;
}

void Gaussian::log_predictive(const Vector& values, const Tile& tile, const Marginals& q,
                              View out) const {
  for (Index i = 0; i < tile.count(); ++i) {
    out(i) = special::log_normal_pdf(tile.y(i) - q.mean(i), total_variance(values, tile, q, i));
  }
}

void Gaussian::predict(const Vector& values, const Tile& tile, const Marginals& q,
                       bool /*intervals*/, std::span<Predictive> out) const {
  for (Index i = 0; i < tile.count(); ++i) {
    const double variance = total_variance(values, tile, q, i);
    const double half = z95 * std::sqrt(variance);
    out[i] = {q.mean(i), variance, q.mean(i) - half, q.mean(i) + half};
  }
}

void Gaussian::predict_slopes(const Vector& /*values*/, const Marginals& /*q*/, Marginals& of_mean,
                              Marginals& of_variance) const {
  (*of_mean.mean).setOnes();
  (*of_variance.variance).setOnes();
}

double Gaussian::cdf(const Vector& values, const Tile& tile, const Marginals& q, Index i,
                     double y) const {
  return special::normal_cdf((y - q.mean(i)) / std::sqrt(total_variance(values, tile, q, i)));
}

LikelihoodPtr make_gaussian(const Expression& call, const LikelihoodContext& context) {
  return std::make_unique<Gaussian>(call, context);
}

}  // namespace shardgp
