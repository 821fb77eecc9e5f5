#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

using namespace scalar;

// Positive numbers with mean exp f and coefficient of variation 1/√shape.
struct Gamma {
  static constexpr Support support = Support::positive;
  static constexpr bool heavy_tailed = false;
  double shape;

  [[nodiscard]] Term constant(double y) const {
    const double log_ay = std::log(shape * y);
    return {shape * log_ay - std::log(y) - special::log_gamma(shape), 0,
            log_ay + 1 - special::digamma(shape)};
  }
  [[nodiscard]] Term varying(double y, double f) const { return at(f, y * std::exp(-f)); }
  [[nodiscard]] Expected expected(double y, const Normal& q) const {
    const double ratio = y * std::exp(q.variance() / 2 - q.mean);
    return {at(q.mean, ratio), -shape * ratio / 2};
  }
  [[nodiscard]] Peak locate(double y) const {
    return {std::log(y), std::min(1.0, 1 / std::sqrt(shape))};
  }
  [[nodiscard]] Moments moments(const Normal& q) const { return log_link_moments(q, 0, 1 / shape); }
  [[nodiscard]] double cdf(double y, double f) const {
    return special::gamma_p(shape, shape * y * std::exp(-f));
  }

  // Returns the part of log p(y | f) that depends on f. `ratio` is y divided by its mean exp f, or
  // the expectation of that ratio.
  [[nodiscard]] Term at(double f, double ratio) const {
    return {-shape * (f + ratio), shape * (ratio - 1), -(f + ratio)};
  }
};

}  // namespace

LikelihoodPtr make_gamma(const Expression& call, const LikelihoodContext& context) {
  return std::make_unique<Numeric<Gamma>>(
      context.parameters->add_positive("likelihood.shape", call.positive("shape").value_or(2)));
}

}  // namespace shardgp
