#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

using namespace scalar;
using special::digamma;
using special::log_gamma;
using special::sigmoid;

// Proportions with mean μ = sigmoid f: Beta(a, b), with a = precision·μ and b = precision·(1 − μ).
struct Beta {
  static constexpr Support support = Support::unit_interval;
  static constexpr bool heavy_tailed = false;
  double precision;

  [[nodiscard]] Term constant(double y) const {
    return {log_gamma(precision) - std::log(y) - std::log1p(-y), 0, digamma(precision)};
  }
  [[nodiscard]] Term varying(double y, double f) const {
    const double mean = sigmoid(f);
    const double rest = sigmoid(-f);
    const double a = precision * mean;
    const double b = precision * rest;
    const double by_a = std::log(y) - digamma(a);
    const double by_b = std::log1p(-y) - digamma(b);
    return {a * std::log(y) + b * std::log1p(-y) - log_gamma(a) - log_gamma(b),
            a * rest * (by_a - by_b), mean * by_a + rest * by_b};
  }
  [[nodiscard]] Peak locate(double y) const {
    // The offset bounds the location: once μ is within 0.1/precision of 0 or 1, f has little
    // further effect.
    const double nearer = std::min(y, 1 - y) + 0.1 / precision;
    const double edge = std::min(nearer, 0.5);
    return {std::copysign(std::log((1 - edge) / edge), y - 0.5),
            std::min(1.0, 1 / std::sqrt(precision * edge * (1 - edge)))};
  }
  // The derivative of E g(f) is E g′ with respect to the mean of f, and E g″/2 with respect to its
  // variance.
  [[nodiscard]] Moments moments(const Normal& q) const {
    const auto expect = [&](auto g) {  // g takes μ and μ′
      const auto of_f = [&](double f) { return g(sigmoid(f), sigmoid(f) * sigmoid(-f)); };
      return quadrature::expectation(q, of_f, {0, 1});
    };
    const double mean = expect([](double mu, double) { return mu; });
    const double within = expect([](double, double slope) { return slope; });
    const double bend = expect([](double mu, double slope) { return slope * (1 - 2 * mu); });
    const double between = expect([&](double mu, double) { return special::square(mu - mean); });
    const double share = 1 / (1 + precision);
    const double by_mean = expect([&](double mu, double slope) { return 2 * (mu - mean) * slope; });
    const double by_variance = expect([&](double mu, double slope) {
      return slope * (slope + (mu - mean) * (1 - 2 * mu) + share * (0.5 - 3 * slope));
    });
    return {
        mean, between + share * within, {within, bend / 2}, {by_mean + share * bend, by_variance}};
  }
  [[nodiscard]] double cdf(double y, double f) const {
    return special::incomplete_beta(precision * sigmoid(f), precision * sigmoid(-f), y);
  }
};

}  // namespace

LikelihoodPtr make_beta(const Expression& call, const LikelihoodContext& context) {
  return std::make_unique<Numeric<Beta>>(context.parameters->add_positive(
      "likelihood.precision", call.positive("precision").value_or(10)));
}

}  // namespace shardgp
