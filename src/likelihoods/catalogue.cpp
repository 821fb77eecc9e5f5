#include "likelihoods/catalogue.hpp"

#include <array>

namespace shardgp {
namespace {

constexpr auto likelihood_kinds = std::to_array<LikelihoodKind>({
    {"gaussian", "variance, noise-sd, noise-variance", Support::real, make_gaussian},
    {"heteroscedastic", "variance", Support::real, make_heteroscedastic},
    {"student-t", "df, scale", Support::real, make_student_t},
    {"bernoulli", "link", Support::two_classes, make_bernoulli},
    {"softmax", "samples", Support::classes, make_softmax},
    {"poisson", "", Support::count, make_poisson},
    {"negative-binomial", "dispersion", Support::count, make_negative_binomial},
    {"gamma", "shape", Support::positive, make_gamma},
    {"beta", "precision", Support::unit_interval, make_beta},
});

}  // namespace

const LikelihoodKind& likelihood_kind(const Expression& call) {
  if (call.kind() != Expression::Kind::call) call.refuse("likelihoods cannot be combined");
  return call.look_up(likelihood_kinds);
}

Names likelihood_names() {
  Names names;
  for (const LikelihoodKind& kind : likelihood_kinds) names.emplace_back(kind.name);
  return names;
}

NoiseColumn noise_column(const Expression& call) {
  const auto sd = call.word("noise-sd");
  const auto variance = call.word("noise-variance");
  if (sd && variance) call.refuse("give noise-sd or noise-variance, not both", "noise-variance");
  return {sd.value_or(variance.value_or("")), sd.has_value()};
}

}  // namespace shardgp
