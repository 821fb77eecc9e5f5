#include "objectives/hyperprior.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

Gp model(const std::string& kernel, Index features) {
  Specification spec = plain_specification({.kernel = kernel, .inducing = 3}, features);
  spec.features.lowest = Vector::Constant(features, -2);
  spec.features.highest = Vector::Constant(features, 3);
  return Gp(spec);
}

Vector some_theta(const Gp& gp) {
  Vector theta = gp.theta_for(gp.parameters().starting_values(), normal_matrix(3, gp.first().d, 1));
  return theta + 0.5 * normal_matrix(theta.size(), 1, 2);
}

void check_gradient(const Gp& gp, const Vector& theta) {
  const Hyperprior prior(gp, gp.parameters().mask({}), 10);
  Vector gradient = Vector::Zero(theta.size());
  EXPECT_GT(prior.penalty(theta, &gradient), 0);
  EXPECT_TRUE(is_gradient_of(
      -gradient, [&](const Vector& at) { return prior.penalty(at); }, theta));
}

TEST(Hyperprior, PassesTheNumericalCheckOnManyInputsAndOnALargeSignal) {
  for (const char* kernel : {"matern52", "rbf + rq", "matern32 * periodic + linear"}) {
    SCOPED_TRACE(kernel);
    const Gp gp = model(kernel, 6);
    check_gradient(gp, some_theta(gp));
  }
  for (const char* kernel : {"rbf(variance=1e15)", "linear(variance=1e15) + rbf"}) {
    SCOPED_TRACE(kernel);
    const Gp gp = model(kernel, 1);
    check_gradient(gp, some_theta(gp));
  }
}

TEST(Hyperprior, GainsNothingFromAShortLengthscaleOfAConstantFeature) {
  Specification spec = model("rbf", 6).spec();
  spec.features.lowest[2] = spec.features.highest[2];
  const Gp gp(spec);
  const Hyperprior prior(gp, gp.parameters().mask({}), 10);
  const auto& entries = gp.parameters().entries();
  Vector theta = some_theta(gp);
  const double before = prior.penalty(theta);
  std::ranges::find(entries, "kernel.lengthscale", &Parameters::Entry::name)->slice.of(theta)[2] -=
      9;
  EXPECT_EQ(prior.penalty(theta), before);
  check_gradient(gp, theta);
}

TEST(Hyperprior, IsFlatForNoisyRowsOfFewInputsAndForFixedValues) {
  const Gp gp = model("matern52", 10);
  EXPECT_EQ(Hyperprior(gp, gp.parameters().mask({}), 500).penalty(some_theta(gp)), 0);
  EXPECT_EQ(Hyperprior(gp, gp.parameters().mask({"kernel"}), 10).penalty(some_theta(gp)), 0);
}

}  // namespace
}  // namespace shardgp::test
