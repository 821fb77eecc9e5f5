#include "objectives/vecchia.hpp"

#include "methods/catalogue.hpp"
#include "predict/neighbour_predictor.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

// A nearest-neighbour GP on the rows of a toy exact GP, with the same hyperparameters.
struct NeighbourTwin {
  NeighbourTwin(Toy& exact, Index count, Index predicting) : toy(exact) {
    Specification spec = toy.gp->spec();
    spec.design.method = "neighbours";
    spec.design.inducing = 0;
    fitted.gp = make_gp(spec);
    fitted.state = {toy.state.theta.head(fitted.gp->parameters().size()), {}, 0, {}, predicting};
    const TargetColumns columns{toy.columns.target};
    const RowCoder coder(spec, columns, 0);
    rows = coder.encode(toy.rows.chunk, columns);
    const auto read = [&](RowRange part) -> Matrix {
      return rows.middleCols(part.first, part.count);
    };
    fitted.rows = std::make_shared<KeptRows>(KeptRows{
        coder,
        {{rows.cols(), rows.rows(), read}, rows, Vector::Ones(toy.gp->first().d), toy.team}});
    objective = make_vecchia(*fitted.gp, columns, toy.context, *fitted.rows, count);
  }

  ObjectiveValue evaluate() {
    ObjectiveValue out;
    objective->evaluate(fitted.state, toy.rows, {0, Derivatives::all}, out);
    return out;
  }

  Toy& toy;
  Matrix rows;
  FittedGp fitted;
  std::unique_ptr<Objective> objective;
};

Design exact_design(const std::string& kernel, Index rows) {
  return {.method = "exact", .kernel = kernel, .mean = "linear", .inducing = rows};
}

void expect_exact(Toy& toy) {
  const Index n = toy.table.rows();
  const ObjectiveValue expected = toy.evaluate(toy.state);
  NeighbourTwin twin(toy, n, n);
  const ObjectiveValue found = twin.evaluate();
  EXPECT_NEAR(found.value, expected.value, 1e-8);
  EXPECT_TRUE(is_close(found.gradient, expected.gradient.head(found.gradient.size()), 1e-8));
  EXPECT_NEAR(
      vecchia_on_all_rows(*twin.fitted.gp, twin.fitted.state, toy.context, *twin.fitted.rows, n),
      expected.value, 1e-8);

  const Chunk at = OneChunk(normal_matrix(70, 2, 9)).chunk;
  const auto exact = make_predictor({toy.gp, toy.state});
  const auto local = make_predictor(twin.fitted);
  EXPECT_TRUE(is_close(local->predict(at, {}).numbers, exact->predict(at, {}).numbers, 1e-8));
  EXPECT_TRUE(is_close(local->covariance(at), exact->covariance(at), 1e-8));
  EXPECT_TRUE(is_close(local->gradients(at).mean, exact->gradients(at).mean, 1e-8));
  EXPECT_TRUE(is_close(local->gradients(at).variance, exact->gradients(at).variance, 1e-8));

  const FittedGp whole{toy.gp, toy.state};
  const auto left_out = [&](const FittedGp& fitted) {
    return find_method(fitted.gp->spec().design.method)
        .make_leave_one_out(fitted, Cores())
        ->predict(toy.rows.chunk, toy.columns)
        .numbers;
  };
  EXPECT_TRUE(is_close(left_out(twin.fitted), left_out(whole), 1e-8));
}

TEST(Vecchia, WithAllRowsAsNeighboursIsTheExactGp) {
  for (const std::string& kernel : kernels()) {
    SCOPED_TRACE(kernel);
    Toy toy(exact_design(kernel, 45), 45);
    expect_exact(toy);
  }
}

// The neighbours are held fixed, since the objective jumps where they change.
TEST(Vecchia, GradientPassesTheNumericalCheck) {
  for (const std::string& kernel : kernels()) {
    for (const Index count : {5, 40}) {
      SCOPED_TRACE(fmt::format("{} with {} neighbours", kernel, count));
      Toy toy(exact_design(kernel, 50), 50);
      NeighbourTwin twin(toy, count, count);
      const Gp& gp = *twin.fitted.gp;
      const Vector& theta = twin.fitted.state.theta;
      Neighbourhoods neighbours;
      twin.fitted.rows->regions.find(twin.rows, VecchiaSums(gp, theta, 0, false).rule(count),
                                     toy.context, neighbours);
      const auto value = [&](const Vector& at) {
        VecchiaSums sums(gp, at, 0, false);
        sums.add(twin.rows, Vector::Ones(50).eval(), neighbours, 1);
        ObjectiveValue out;
        sums.conclude(toy.team, out);
        return out.value;
      };
      EXPECT_TRUE(is_gradient_of(twin.evaluate().gradient, value, theta));
    }
  }
}

TEST(Vecchia, SharingWorkBetweenNearbyRowsChangesOnlyTheRounding) {
  Toy toy(exact_design("matern32", 400), 400);
  NeighbourTwin twin(toy, 10, 40);
  twin.fitted.state.local_scale = {0.2, 0.7, 4};
  const NeighbourPredictor predictor(twin.fitted);
  const Matrix points = 0.5 * normal_matrix(1500, 2, 9);
  const Matrix together = predictor.predict(OneChunk(points).chunk, {}).numbers;
  EXPECT_EQ(predictor.predict(OneChunk(points).chunk, {}, true, 3).numbers, together);
  for (Index i = 0; i < points.rows(); i += 7)
    ASSERT_TRUE(is_close(predictor.predict(OneChunk(points.row(i)).chunk, {}).numbers,
                         together.row(i), 1e-12));
}

// Random features give a draw heavier tails than a normal one, so the limits are five standard
// errors that are estimated from the draws themselves.
void expect_draws_like_predictions(const LocalScale& scale) {
  constexpr Index draws = 1500;
  Toy toy(exact_design("matern32", 60), 60);
  NeighbourTwin twin(toy, 6, scale.is_used() ? NearbyErrors::rows : 6);
  twin.fitted.state.local_scale = scale;
  const NeighbourPredictor predictor(twin.fitted);
  const Matrix points{{0, 0}, {0.1, 0}, {0.4, 0.3}, {3, 3}, {3.2, 3}};
  const Chunk at = OneChunk(points).chunk;
  const auto functions = predictor.draw({0, draws}, 1);
  const Matrix f = functions->latent(at);
  const Matrix errors =
      f.colwise() - predictor.predict(at, {}).numbers.col(Predictions::latent_mean);
  const Matrix expected = predictor.covariance(at);
  EXPECT_TRUE(is_close(expected.diagonal(),
                       predictor.predict(at, {}).numbers.col(Predictions::latent_variance), 1e-10));
  const auto expect_mean = [&](const Eigen::ArrayXd& values, double mean) {
    EXPECT_NEAR(values.mean(), mean,
                5 * std::sqrt((values - values.mean()).square().mean() / draws));
  };
  for (Index i = 0; i < points.rows(); ++i) {
    expect_mean(errors.row(i), 0);
    for (Index j = 0; j <= i; ++j)
      expect_mean(errors.row(i).cwiseProduct(errors.row(j)), expected(i, j));
  }
  EXPECT_GT(expected(3, 4), expected(3, 3) / 2) << "the test must include correlated rows";
  EXPECT_TRUE(is_close(predictor.draw({7, 2}, 1)->latent(OneChunk(points.row(2)).chunk),
                       f.block(2, 7, 1, 2), 1e-10));
}

TEST(Vecchia, DrawsHaveThePredictedMeanAndCovariance) {
  expect_draws_like_predictions({});
  expect_draws_like_predictions({1.5, 2, 4});
}

TEST(Vecchia, NearbyErrorsAreThoseOfLeavingEachRowOut) {
  constexpr Index count = NearbyErrors::rows;
  Toy toy(exact_design("matern32", 50), 50);
  const NeighbourTwin twin(toy, 6, 6);
  const Vector values = twin.fitted.gp->parameters().constrain(twin.fitted.state.theta);
  LocalGp local(*twin.fitted.gp, values, 0, twin.rows.rows());
  const NearbyErrors found = local.nearby_errors(twin.rows);
  ASSERT_EQ(found.squares.size(), count);
  double logs = 0;
  for (Index i = 0; i < count; ++i) {
    Matrix others = twin.rows.leftCols(count - 1);
    if (i < count - 1) others.col(i) = twin.rows.col(count - 1);
    local.condition(others, twin.rows.col(i).data(), true);
    const double variance = local.matrix()(count - 1, count - 1);
    EXPECT_NEAR(found.squares[i], std::pow(local.matrix()(count, count - 1), 2) / variance, 1e-9);
    logs += std::log(variance);
  }
  EXPECT_NEAR(found.typical_variance, std::exp(logs / count), 1e-9);
}

TEST(Vecchia, TheLocalScaleKeepsTheMeanAndSparesTheVarianceOfAGap) {
  using enum Predictions::Column;
  Toy toy(exact_design("matern32", 400), 400);
  NeighbourTwin twin(toy, 10, 40);
  const NeighbourPredictor plain(twin.fitted);
  twin.fitted.state.local_scale = {0.01, 1e-12, 4};
  const NeighbourPredictor scaled(twin.fitted);
  const Matrix points{{0.05, 0.1}, {-2, 3.5}};
  const Matrix before = plain.predict(OneChunk(points).chunk, {}).numbers;
  const Matrix after = scaled.predict(OneChunk(points).chunk, {}).numbers;
  EXPECT_EQ(after.col(mean), before.col(mean));
  EXPECT_NEAR(after(0, variance) / before(0, variance), 0.01, 1e-9);
  EXPECT_GT(after(1, variance) / before(1, variance), 0.02);
  EXPECT_TRUE(is_close(scaled.noise_scales(OneChunk(points).chunk),
                       after.col(variance).cwiseQuotient(before.col(variance)), 1e-9));

  for (Index i = 0; i < points.rows(); ++i) {
    const auto variance_at = [&](const Vector& x) {
      return scaled.predict(OneChunk(x.transpose()).chunk, {}).numbers(0, variance);
    };
    EXPECT_TRUE(is_gradient_of(scaled.gradients(OneChunk(points).chunk).variance.row(i).transpose(),
                               variance_at, points.row(i).transpose()));
  }
}

}  // namespace
}  // namespace shardgp::test
