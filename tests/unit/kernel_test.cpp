#include <cmath>
#include <numbers>

#include "kernels/catalogue.hpp"
#include "support/described_kernel.hpp"
#include "support/folder.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

using std::numbers::pi;

// k between (0.3, −1) and (1.1, 0.5), in the data's units, whatever the scaling inside.
double between(const std::string& kernel, bool scaled = true) {
  Specification spec = plain_specification({.kernel = kernel}, 2);
  if (scaled) {
    spec.features.scale = Vector{{7, 0.2}};
    spec.target.scale = 3;
  }
  const Gp gp(spec);
  const auto point = [&](double a, double b) -> Matrix {
    return Vector{{a, b}}.cwiseQuotient(spec.features.scale).transpose();
  };
  return cross_matrix(gp, gp.parameters().starting_values(), point(0.3, -1), point(1.1, 0.5))(0,
                                                                                              0) *
         std::pow(spec.target.scale, 2);
}

TEST(Kernels, MatchTheirFormulasInTheDatasUnits) {
  const double r = std::hypot(0.8 / 2, 1.5 / 3);
  const std::string given = "(variance=1.5, lengthscale=[2,3]";
  const double rbf = 1.5 * std::exp(-r * r / 2);
  const double wave = std::cos(2 * pi * (0.8 / 4 + 1.5 / 4));
  const double sines =
      std::pow(std::sin(pi * 0.8 / 4) / 2, 2) + std::pow(std::sin(pi * 1.5 / 5) / 3, 2);
  const std::vector<std::pair<std::string, double>> cases = {
      {"rbf" + given + ")", rbf},
      {"matern12" + given + ")", 1.5 * std::exp(-r)},
      {"matern32" + given + ")", 1.5 * (1 + std::sqrt(3) * r) * std::exp(-std::sqrt(3) * r)},
      {"matern52" + given + ")",
       1.5 * (1 + std::sqrt(5) * r + 5 * r * r / 3) * std::exp(-std::sqrt(5) * r)},
      {"rational_quadratic" + given + ", alpha=2)", 1.5 * std::pow(1 + r * r / 4, -2)},
      {"periodic" + given + ", period=[4,5])", 1.5 * std::exp(-2 * sines)},
      {"cosine(variance=2, period=4)", 2 * wave},
      {"spectral-mixture(variance=[2,3], period=4, lengthscale=2)",
       5 * wave * std::exp(-(0.64 + 2.25) / 8)},
      {"rbf(variance=2, lengthscale=3, columns=[x2])", 2 * std::exp(-0.125)},
      {"white(variance=9) + constant(variance=2)", 2},
      {"constant(variance=2) + constant(variance=3) * rbf" + given + ")", 2 + 3 * rbf},
      {"(constant(variance=2) + constant(variance=3)) * RBF" + given + ")", 5 * rbf}};
  for (const auto& [kernel, expected] : cases)
    EXPECT_NEAR(between(kernel), expected, 1e-13) << kernel;
  EXPECT_NEAR(between("linear(variance=2)", false), 2 * (0.33 - 0.5), 1e-14);
  EXPECT_NEAR(between("polynomial(variance=2, degree=3, offset=4)", false), 2 * std::pow(3.83, 3),
              1e-12);
}

TEST(Kernels, TheirDescriptionsAreEnoughToEvaluateThem) {
  for (const std::string& text : kernels()) {
    const Toy toy({.kernel = text, .inducing = 4}, 7);
    const Vector values = toy.gp->parameters().constrain(toy.state.theta);
    const KernelDescription kernel = toy.gp->first().kernel->describe();
    const DenseProblem dense = toy.dense();
    EXPECT_TRUE(is_close(
        dense.kzx, described_matrix(kernel, values, toy.gp->first().z(values), toy.x()), 1e-13))
        << text;
    EXPECT_TRUE(
        is_close(dense.kxx, described_matrix(kernel, values, toy.x(), toy.x(), true), 1e-13))
        << text;
  }
}

TEST(KernelParser, PointsAtTheError) {
  const auto refused = [](const std::string& kernel, const Names& parts) {
    return is_refused([&] { between(kernel); }, Fault::options, parts);
  };
  EXPECT_TRUE(refused("rbf + * linear", {"expected a name", "\n    rbf + * linear\n          ^"}));
  EXPECT_TRUE(refused("rbf + matern", {"unknown name 'matern'", "matern52", "\n          ^"}));
  EXPECT_TRUE(refused("rbf(length=2)", {"no argument 'length'", "lengthscale", "\n        ^"}));
  EXPECT_TRUE(refused("rbf(variance=-1)", {"above 0"}));
  EXPECT_TRUE(refused("rbf(variance=nan)", {"finite"}));
  EXPECT_TRUE(refused("rbf(variance=1, variance=2)", {"twice"}));
  EXPECT_TRUE(refused("rbf(lengthscale=[1,2,3])", {"3 values", "2 columns"}));
  EXPECT_TRUE(refused("rbf(columns=[x9])", {"'x9' is not a feature", "'x1'"}));
  EXPECT_TRUE(refused("(rbf", {"expected ')'"}));
  EXPECT_TRUE(refused("rbf linear", {"expected '+', '*' or the end"}));
  EXPECT_TRUE(refused("", {"expected a name"}));
}

TEST(KernelParser, RefusesNestingPastItsLimit) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "rbf" + std::string(depth, ')');
  };
  EXPECT_EQ(between(nested(Expression::max_depth)), between("rbf"));
  EXPECT_TRUE(
      is_refused([&] { between(nested(1'000'000)); }, Fault::options, {"more than 16 deep"}));
}

}  // namespace
}  // namespace shardgp::test
