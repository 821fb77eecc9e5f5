#include <fstream>
#include <nlohmann/json.hpp>

#include "linalg/blas.hpp"
#include "predict/posterior.hpp"
#include "support/toy.hpp"

// reference/make_gpflow_reference.py made the expected values.
namespace shardgp::test {
namespace {

constexpr double tolerance = 1e-8;
constexpr Index features = 3;

Matrix array(const nlohmann::json& list, Index cols = 1) {
  const auto values = list.get<std::vector<double>>();
  return Matrix::Map(values.data(), std::ssize(values) / cols, cols);
}

void check(const nlohmann::json& expected) {
  const Vector mean = array(expected["values"]["q_mean"]);
  const Index m = mean.size();
  const auto gp = std::make_shared<const Gp>(plain_specification(
      {.kernel = expected["kernel"], .mean = "linear", .inducing = m}, features));
  Vector values(gp->parameters().size());
  for (const auto& entry : gp->parameters().entries())
    entry.slice.of(values) = array(expected["values"][entry.name]);
  // GPflow has S = R Rᵀ, where ShardGP has S = TᵀT.
  const Matrix root = array(expected["values"]["q_root"], m);
  Matrix factor = cholesky(solve(times(root, root.transpose()), Matrix::Identity(m, m)));
  blas::invert_triangle(view(factor));
  ModelState state{gp->parameters().unconstrain(values), {{mean, factor}}, expected["jitter"], {}};

  const Matrix x = array(expected["x"], features);
  Matrix table(x.rows(), features + 1);
  table << x, array(expected["y"]);
  OneChunk rows(table, expected["weight"]);
  Reducer alone;
  Team team(alone);
  ObjectiveValue found;
  make_svgp(*gp, {features}, {team})->evaluate(state, rows, {0, Derivatives::all}, found);

  EXPECT_NEAR(found.value / expected["objective"].get<double>(), 1, tolerance);
  Vector by_theta = Vector::Ones(values.size());
  gp->parameters().pull_back(state.theta, by_theta);
  const Vector by_values = found.gradient.cwiseQuotient(by_theta);
  for (const auto& entry : gp->parameters().entries()) {
    EXPECT_TRUE(
        is_close(entry.slice.of(by_values), array(expected["gradients"][entry.name]), tolerance))
        << entry.name;
  }
  EXPECT_TRUE(is_close(found.p - mean, array(expected["gradients"]["q_mean"]), tolerance));
  Matrix by_root = 2 * times(unpacked(found.gram[0]), root) - root;
  by_root.diagonal() += root.diagonal().cwiseInverse();
  EXPECT_TRUE(is_close(by_root.triangularView<Eigen::Lower>(),
                       array(expected["gradients"]["q_root"], m).triangularView<Eigen::Lower>(),
                       tolerance));

  const Matrix predicted = Posterior({gp, state})
                               .predict(OneChunk(array(expected["x_new"], features)).chunk, {})
                               .numbers;
  EXPECT_TRUE(
      is_close(predicted.col(Predictions::mean), array(expected["latent_mean"]), tolerance));
  EXPECT_TRUE(
      is_close(predicted.col(Predictions::variance), array(expected["variance"]), tolerance));
  EXPECT_TRUE(is_close(predicted.col(Predictions::latent_variance),
                       array(expected["latent_variance"]), tolerance));
}

TEST(Gpflow, ObjectiveGradientsAndPredictionsAgreeForEachKernel) {
  const auto reference =
      nlohmann::json::parse(std::ifstream(SHARDGP_SOURCE "/tests/reference/gpflow_svgp.json"));
  ASSERT_EQ(reference["cases"].size(), 4U);
  for (const auto& expected : reference["cases"]) {
    SCOPED_TRACE(expected["kernel"].get<std::string>());
    check(expected);
  }
}

}  // namespace
}  // namespace shardgp::test
