#include <numbers>

#include "model/hidden.hpp"
#include "optim/variational.hpp"
#include "predict/posterior.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

double divergences(const ModelState& state) {
  double sum = 0;
  for (const WhitenedGaussian& q : state.q) sum += q.divergence();
  return sum;
}

TEST(PredictiveObjective, EqualsItsDenseFormula) {
  Toy toy({.kernel = "matern32", .mean = "linear", .inducing = 6, .objective = "predictive"}, 140);
  const DenseProblem dense = toy.dense();
  const WhitenedGaussian& q = toy.state.q[0];
  const Matrix l = cholesky(dense.kzz);
  const Matrix weights = solve(dense.kzz, dense.kzx);
  const Matrix root = times(l, q.factor->transpose());  // of the covariance of u
  const Eigen::ArrayXd errors = dense.residual - times(weights.transpose(), times(l, q.mean));
  const Eigen::ArrayXd variances =
      dense.noise + dense.kxx.diagonal() -
      weights.cwiseProduct(dense.kzx).colwise().sum().transpose() +
      times(root.transpose(), weights).colwise().squaredNorm().transpose();
  const double rows =
      -((2 * std::numbers::pi * variances).log() + errors.square() / variances).sum() / 2;
  EXPECT_NEAR(toy.value(toy.state), rows - q.divergence(), 1e-9 * std::abs(rows));
}

TEST(PredictiveObjective, IsTheDensityOfADeepModelsPredictions) {
  for (const Index paths : {1, 3, 4}) {
    Toy toy({.method = "deep",
             .inducing = 5,
             .layers = 3,
             .width = 2,
             .samples = paths,
             .objective = "predictive",
             .shares_covariance = true});
    const double rows =
        Posterior({toy.gp, toy.state}).predict(toy.rows.chunk, toy.columns).log_density.sum();
    EXPECT_NEAR(toy.value(toy.state), rows - divergences(toy.state), 1e-9 * std::abs(rows));
  }
}

TEST(PredictiveObjective, ABoundedStepIsTheNaturalOneToFirstOrder) {
  Toy toy({.inducing = 6, .objective = "predictive"});
  const ObjectiveValue found = toy.evaluate(toy.state);
  const Matrix& before = *toy.state.q[0].factor;
  WhitenedGaussian q = toy.state.q[0];
  NaturalGradient().ascend(q, found.p, found.gram[0], {1e-6}, Cores());
  const auto step = [&](double gamma, double share) {
    return factor_after_bounded_step(before, found.gram[0], gamma, share, Cores());
  };
  EXPECT_TRUE(is_close(step(1e-6, 1) - before, *q.factor - before, 1e-4));
  const Matrix after = step(1, 1e-5);
  const Matrix ratio = solve(times(before.transpose(), before), times(after.transpose(), after)) -
                       Matrix::Identity(6, 6);
  EXPECT_NEAR(std::sqrt(times(ratio, ratio).trace() / 6), 1e-5, 1e-9);
}

TEST(Paths, HaveTheMomentsOfIndependentStandardNormals) {
  for (const auto& [latents, paths] : {std::pair(8, 16), std::pair(2, 5), std::pair(1, 64)}) {
    const Matrix noise = path_noise(latents, paths);
    EXPECT_LT(noise.rowwise().sum().norm(), 1e-12);
    EXPECT_TRUE(is_close(times(noise, noise.transpose()) / paths,
                         Matrix::Identity(latents, latents), 1e-12));
  }
}

}  // namespace
}  // namespace shardgp::test
