#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

using namespace scalar;
using special::digamma;
using special::log_gamma;

// Counts with mean λ = exp f and variance λ + dispersion·λ². With r = 1/dispersion and
// u = f − log r, p = Γ(y + r)/(Γ(r) y!) · exp(yu)/(1 + exp u)^(y + r).
struct NegativeBinomial {
  static constexpr Support support = Support::count;
  static constexpr bool heavy_tailed = false;
  double dispersion;
  double r = 1 / dispersion;
  double log_r = std::log(r);

  [[nodiscard]] Term constant(double y) const {
    return {log_gamma(y + r) - log_gamma(r) - log_gamma(y + 1), 0,
            -r * r * (digamma(y + r) - digamma(r))};
  }
  [[nodiscard]] Term varying(double y, double f) const {
    const double u = f - log_r;
    const double soft = special::softplus(u);
    const double by_f = y - (y + r) * special::sigmoid(u);
    return {y * u - (y + r) * soft, by_f, r * (by_f + r * soft)};
  }
  [[nodiscard]] Peak locate(double y) const {
    return {std::log(y + 1), std::min(1.0, std::sqrt(1 / (y + 1) + dispersion))};
  }
  [[nodiscard]] Moments moments(const Normal& q) const {
    return log_link_moments(q, 1, dispersion);
  }
  [[nodiscard]] double cdf(double y, double f) const {
    return special::incomplete_beta(r, y + 1, special::sigmoid(log_r - f));
  }
};

}  // namespace

LikelihoodPtr make_negative_binomial(const Expression& call, const LikelihoodContext& context) {
  const double start = call.positive("dispersion").value_or(0.5);
  return std::make_unique<Numeric<NegativeBinomial>>(context.parameters->add_positive(
      "likelihood.dispersion", start, 1, std::min(1e-7, start / 2)));
}

}  // namespace shardgp
