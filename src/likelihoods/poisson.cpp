#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

using namespace scalar;

// Counts with mean exp f.
struct Poisson {
  static constexpr Support support = Support::count;
  static constexpr bool heavy_tailed = false;
  double no_parameter;

  static Term constant(double y) { return {-special::log_gamma(y + 1)}; }
  static Term varying(double y, double f) {
    const double rate = std::exp(f);
    return {y * f - rate, y - rate};
  }
  static Expected expected(double y, const Normal& q) {
    const double rate = std::exp(q.mean + q.variance() / 2);
    return {{y * q.mean - rate, y - rate}, -rate / 2};
  }
  static Peak locate(double y) { return {std::log(y + 1), 1 / std::sqrt(y + 1)}; }
  static Moments moments(const Normal& q) { return log_link_moments(q, 1); }
  static double cdf(double y, double f) { return special::gamma_q(y + 1, std::exp(f)); }
};

}  // namespace

LikelihoodPtr make_poisson(const Expression& /*call*/, const LikelihoodContext& /*context*/) {
  return std::make_unique<Numeric<Poisson>>();
}

}  // namespace shardgp
