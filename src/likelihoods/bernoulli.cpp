#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

using namespace scalar;

struct Link {
  static constexpr bool heavy_tailed = false;
  double no_parameter;

  static Term constant(double /*y*/) { return {}; }
  static double sign(double y) { return 2 * y - 1; }
};

// p(y = 1 | f) = Φ(f)
struct Probit : Link {
  static Term varying(double y, double f) {
    const double log_p = special::log_normal_cdf(sign(y) * f);
    return {log_p, sign(y) * std::exp(-0.5 * (special::log_two_pi + f * f) - log_p)};
  }
  static double probability(const Normal& q) {
    return special::normal_cdf(q.mean / std::sqrt(1 + q.variance()));
  }
};

// p(y = 1 | f) = 1/(1 + exp −f)
struct Logit : Link {
  static Term varying(double y, double f) {
    return {-special::softplus(-sign(y) * f), sign(y) * special::sigmoid(-sign(y) * f)};
  }
  static double probability(const Normal& q) {
    return quadrature::expectation(q, special::sigmoid, {0, 1});
  }
};

template <class Density>
class Bernoulli final : public Trained<Density, Classification> {
 public:
  void probabilities(const Marginals& q, View out) const override {
    for (Index i = 0; i < out.rows(); ++i) {
      // The smaller probability is computed directly, since 1 − p would lose its precision.
      const Index rarer = q.mean(i) > 0 ? 0 : 1;
      out(i, rarer) = Density::probability({-std::abs(q.mean(i)), q.variance(i)});
      out(i, 1 - rarer) = 1 - out(i, rarer);
    }
  }
};

}  // namespace

LikelihoodPtr make_bernoulli(const Expression& call, const LikelihoodContext& /*context*/) {
  const std::string link = lowercase(call.word("link").value_or("probit"));
  if (link == "logit") return std::make_unique<Bernoulli<Logit>>();
  if (link != "probit") call.refuse("link must be probit or logit, not " + shown(link), "link");
  return std::make_unique<Bernoulli<Probit>>();
}

}  // namespace shardgp
