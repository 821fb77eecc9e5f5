#include "predict/posterior.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

Design deep(Index layers, const std::string& likelihood = "gaussian") {
  return {.method = "deep",
          .likelihood = likelihood,
          .mean = "linear",
          .inducing = 5,
          .layers = layers,
          .width = 2,
          .samples = 1};
}

// The toy's model, for data in other units. With `log`, the second input is transformed too.
FittedGp rescaled(const Toy& toy, bool log) {
  Specification spec = toy.gp->spec();
  spec.features.scale << 2, 0.5;
  spec.features.origin = Vector{{0, 0.3}};
  spec.features.knee = Vector{{0, log ? 0.7 : 0}};
  if (toy.gp->support() == Support::real)
    std::tie(spec.target.centre, spec.target.scale) = std::pair(1, 0.4);
  spec.target.log = log;
  return {std::make_shared<const Gp>(spec), toy.state};
}

void check_gradients(const Design& design, bool log = false) {
  SCOPED_TRACE(fmt::format("{} {} {}", design.method, design.kernel, design.likelihood));
  Toy toy(design, design.method == "exact" ? design.inducing : 30);
  if (design.method == "exact") std::ignore = toy.evaluate(toy.state);
  const Posterior posterior(rescaled(toy, log));
  const Matrix x = normal_matrix(3, 2, 40);
  const InputGradients found = posterior.gradients(OneChunk(x).chunk);
  for (const auto column : {Predictions::mean, Predictions::variance}) {
    const auto total = [&](const Vector& flat) {
      return posterior.predict(OneChunk(flat.reshaped(3, 2)).chunk, {}, false)
          .numbers.col(column)
          .sum();
    };
    const Matrix& gradient = column == Predictions::mean ? found.mean : found.variance;
    EXPECT_TRUE(is_gradient_of(gradient.reshaped(), total, x.reshaped()));
  }
}

// Each sample mean and covariance is within five of its own standard errors.
void check_draws(const Posterior& posterior, const Matrix& x, Index count) {
  const OneChunk rows(x);
  const Matrix errors = posterior.draw({0, count}, 1)->latent(rows.chunk).colwise() -
                        posterior.predict(rows.chunk, {}).numbers.col(Predictions::latent_mean);
  const Matrix covariance = posterior.covariance(rows.chunk);
  const auto expect_mean = [&](const Eigen::ArrayXd& sample, double mean) {
    const double sd = std::sqrt((sample - sample.mean()).square().mean());
    EXPECT_NEAR(sample.mean(), mean, 5 * sd / std::sqrt(count));
  };
  for (Index i = 0; i < x.rows(); ++i) {
    expect_mean(errors.row(i), 0);
    for (Index j = 0; j <= i; ++j)
      expect_mean(errors.row(i).cwiseProduct(errors.row(j)), covariance(i, j));
  }
}

TEST(Posterior, InputGradientsPassTheNumericalCheck) {
  for (const std::string& kernel : kernels()) check_gradients({.kernel = kernel, .inducing = 5});
  for (const std::string& likelihood : likelihoods()) {
    if (likelihood.starts_with("bernoulli") || likelihood == "softmax") continue;
    check_gradients({.likelihood = likelihood, .mean = "linear", .inducing = 5});
    check_gradients(deep(2, likelihood));
  }
  check_gradients({.method = "exact", .inducing = 12});
  check_gradients({.inducing = 5}, true);
  check_gradients(deep(3), true);
}

TEST(Posterior, MatchesTheDenseFormulaWhetherOrNotQIsWiderThanThePrior) {
  for (const double widening : {1.0, 4.0}) {
    Toy toy({.kernel = "matern32", .inducing = 6}, 9);
    toy.state.q[0].factor.edit() *= widening;
    const DenseProblem dense = toy.dense();
    const Matrix root = cholesky(dense.kzz);
    const Matrix a = times(root.transpose(), solve(dense.kzz, dense.kzx));
    const Matrix ta = times(*toy.state.q[0].factor, a);
    const Matrix expected = dense.kxx - times(a.transpose(), a) + times(ta.transpose(), ta);
    const Posterior posterior({toy.gp, toy.state});
    const Matrix found = posterior.predict(toy.rows.chunk, {}).numbers;
    EXPECT_TRUE(is_close(posterior.covariance(toy.rows.chunk), expected, 1e-10));
    EXPECT_TRUE(is_close(found.col(Predictions::latent_variance), expected.diagonal(), 1e-10));
    EXPECT_TRUE(
        is_close(found.col(Predictions::mean), times(a.transpose(), toy.state.q[0].mean), 1e-10));
  }
}

TEST(Posterior, DrawsHaveItsMeanAndCovariance) {
  for (const std::string& kernel : kernels()) {
    SCOPED_TRACE(kernel);
    const Toy toy({.kernel = kernel, .mean = "linear", .inducing = 4});
    check_draws(Posterior(rescaled(toy, false)), normal_matrix(3, 2, 41), 600);
  }
  Toy exact({.method = "exact", .inducing = 12}, 12);
  std::ignore = exact.evaluate(exact.state);
  check_draws(Posterior({exact.gp, exact.state}), exact.x().topRows(3), 600);
  const Toy layered(deep(2));
  check_draws(Posterior({layered.gp, layered.state}), normal_matrix(2, 2, 42), 300);
}

TEST(Posterior, DrawsStayCalibratedAtVariance1e6AndNoise1e6BelowOne) {
  Toy toy({.method = "sgpr",
           .kernel = "rbf(variance=1e6, lengthscale=2)",
           .likelihood = "gaussian(variance=1e-6)",
           .inducing = 12},
          200, 1);
  toy.state = toy.gp->start(toy.gp->parameters().starting_values(),
                            Vector(Vector::LinSpaced(12, -3, 3)), 1e-6);
  std::ignore = toy.evaluate(toy.state);
  const Posterior posterior({toy.gp, toy.state});
  const OneChunk rows(Vector::LinSpaced(5, -2, 2));
  const Matrix moments = posterior.predict(rows.chunk, {}).numbers;
  const Matrix errors = posterior.draw({0, 1000}, 0)->latent(rows.chunk).colwise() -
                        moments.col(Predictions::latent_mean);
  for (Index i = 0; i < errors.rows(); ++i) {
    const double sd = std::sqrt(moments(i, Predictions::latent_variance));
    EXPECT_LT(sd, 0.01);
    EXPECT_NEAR((errors.row(i).array().abs() < z95 * sd).cast<double>().mean(), 0.95, 0.03);
  }
}

TEST(Posterior, ADrawDependsOnlyOnItsSeedAndNumber) {
  const Toy toy(deep(2));
  const Posterior posterior({toy.gp, toy.state});
  const Matrix all = posterior.draw({0, 5}, 3)->latent(toy.rows.chunk);
  const OneChunk some(toy.x().bottomRows(4));
  EXPECT_TRUE(is_close(posterior.draw({3, 2}, 3)->latent(some.chunk, 2),
                       all.bottomRightCorner(4, 2), 1e-10));
  EXPECT_FALSE(is_close(posterior.draw({0, 5}, 4)->latent(toy.rows.chunk), all, 0.01));
}

TEST(Posterior, AMixturesMomentsIntervalAndDensityAreThoseOfItsDistribution) {
  for (const char* likelihood : {"gaussian", "gamma"}) {
    const Toy toy(deep(3, likelihood), 1);
    const Posterior posterior({toy.gp, toy.state});
    const Predictions found = posterior.predict(toy.rows.chunk, {2});
    const auto cdf = [&](const Matrix& y) { return posterior.distribution(toy.rows.chunk, {}, y); };
    EXPECT_TRUE(is_close(cdf(found.numbers.middleCols(Predictions::lower, 2)),
                         Matrix{{0.025, 0.975}}, 1e-7));
    const double y = toy.table(0, 2);
    const Matrix around = cdf(Matrix{{y - 1e-4, y + 1e-4}});
    EXPECT_NEAR(std::log((around(1) - around(0)) / 2e-4), found.log_density[0], 1e-4);
    if (toy.gp->gaussian() == nullptr) continue;
    const Eigen::ArrayXd edges = Eigen::ArrayXd::LinSpaced(4001, -20, 20);
    const Eigen::ArrayXd below = cdf(edges.transpose()).transpose();
    const Eigen::ArrayXd mass = below.tail(4000) - below.head(4000);
    const Eigen::ArrayXd error = edges.head(4000) + 0.005 - found.numbers(Predictions::mean);
    EXPECT_NEAR((mass * error).sum(), 0, 1e-8);
    EXPECT_NEAR((mass * error.square()).sum(), found.numbers(Predictions::variance), 1e-4);
  }
}

TEST(Posterior, ADeepPredictionDoesNotDependOnTheOtherRows) {
  const Toy toy(deep(3), 140);
  const Posterior posterior({toy.gp, toy.state});
  const Matrix all = posterior.predict(toy.rows.chunk, {}).numbers;
  const OneChunk reversed(toy.x().bottomRows(9).colwise().reverse());
  EXPECT_TRUE(is_close(posterior.predict(reversed.chunk, {}).numbers.colwise().reverse(),
                       all.bottomRows(9), 1e-9));
}

}  // namespace

}  // namespace shardgp::test
