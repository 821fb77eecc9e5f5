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
  [[nodiscard]] Feature locate(double y) const {
    const double nearer = std::min(y, 1 - y) + 0.1 / precision;  // f matters little beyond this
    const double edge = std::min(nearer, 0.5);
    return {std::copysign(std::log((1 - edge) / edge), y - 0.5),
            std::min(1.0, 1 / std::sqrt(precision * edge * (1 - edge)))};
  }
  [[nodiscard]] Moments moments(const Normal& q) const {
    const double mean = quadrature::expectation(q, sigmoid, {0, 1});
    const auto deviation = [&](double f) { return special::square(sigmoid(f) - mean); };
    const double between = quadrature::expectation(q, deviation, {0, 1});
    return {mean, between + (mean * (1 - mean) - between) / (1 + precision)};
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
