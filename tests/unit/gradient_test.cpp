#include "objectives/sparse_layer.hpp"
#include "optim/variational.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

void check_theta(const Design& design, Index rows = 30) {
  SCOPED_TRACE(
      fmt::format("{} {} {} {}", design.method, design.bound, design.kernel, design.likelihood));
  Toy toy(design, rows);
  const auto value = [&](const Vector& theta) {
    ModelState moved = toy.state;
    moved.theta = theta;
    return toy.value(moved);
  };
  const ObjectiveValue found = toy.evaluate(toy.state);
  EXPECT_NEAR(found.value, value(toy.state.theta), 1e-9 * std::abs(found.value));
  // The exact GP's Z is its data, and only the hyperparameters are checked.
  const Index count =
      design.method == "exact" ? toy.gp->first().inducing.offset : toy.state.theta.size();
  const auto of_head = [&](const Vector& head) {
    Vector theta = toy.state.theta;
    theta.head(count) = head;
    return value(theta);
  };
  EXPECT_TRUE(is_gradient_of(found.gradient.head(count), of_head, toy.state.theta.head(count)));
}

void check_q(const Design& design, Derivatives derivatives) {
  SCOPED_TRACE(design.likelihood);
  Toy toy(design);
  const ObjectiveValue found = toy.evaluate(toy.state, derivatives);
  EXPECT_NEAR(found.value, toy.value(toy.state), 1e-9 * std::abs(found.value));
  const Index m = design.inducing;
  for (std::size_t k = 0; k < toy.state.q.size(); ++k) {
    // A shared T moves in all the latent functions that have it.
    std::size_t sharers = found.gram[k].order == 0 ? 0 : 1;
    while (sharers > 0 && k + sharers < found.gram.size() && found.gram[k + sharers].order == 0)
      ++sharers;
    const auto value = [&](const Vector& packed) {
      ModelState moved = toy.state;
      moved.q[k].mean = packed.head(m);
      for (std::size_t j = k; j < k + sharers; ++j)
        moved.q[j].factor =
            Matrix(packed.tail(m * m).reshaped(m, m).triangularView<Eigen::Lower>());
      return toy.value(moved);
    };
    const WhitenedGaussian& q = toy.state.q[k];
    Vector at(m + m * m);
    Vector gradient(m + m * m);
    at << q.mean, q.factor->reshaped();
    Matrix by_factor = Matrix::Zero(m, m);
    if (sharers > 0) factor_gradient(*q.factor, found.gram[k], Cores(), by_factor);
    by_factor *= static_cast<double>(sharers);
    gradient << found.p.col(static_cast<Index>(k)) - q.mean, by_factor.reshaped();
    EXPECT_TRUE(is_gradient_of(gradient, value, at));
  }
}

TEST(GradientCheck, CatchesAWrongGradient) {
  const auto f = [](const Vector& x) { return x.squaredNorm(); };
  const Vector x{{1, 2}};
  EXPECT_TRUE(is_gradient_of(2 * x, f, x));
  EXPECT_FALSE(is_gradient_of(Vector{{2, 4.0001}}, f, x));
  EXPECT_FALSE(is_gradient_of(Vector{{NAN, 4}}, f, x));
}

TEST(Gradients, OfEveryKernel) {
  for (const std::string& kernel : kernels()) {
    check_theta({.kernel = kernel, .inducing = 5});
    check_theta({.method = "exact", .kernel = kernel, .mean = "linear", .inducing = 30});
  }
}

// One direction stands for all, since Z alone has hundreds of elements here.
TEST(Gradients, OfMatricesWithSeveralPartsOnSeveralThreads) {
  for (const char* method : {"svgp", "sgpr", "fitc", "exact"}) {
    Toy toy({.method = method, .kernel = "matern32 + linear + white", .inducing = 110}, 110, 2, 2);
    Vector direction = normal_matrix(toy.state.theta.size(), 1, 9).normalized();
    const auto along = [&](const Vector& length) {
      ModelState moved = toy.state;
      moved.theta += length[0] * direction;
      return toy.value(moved);
    };
    const Vector slope{{toy.evaluate(toy.state).gradient.dot(direction)}};
    EXPECT_TRUE(is_gradient_of(slope, along, Vector::Zero(1))) << method;
  }
}

TEST(Gradients, OfEveryMethodAndMean) {
  for (const char* noise :
       {"gaussian", "gaussian(noise-variance=v)", "gaussian(noise-variance=v, variance=0.2)"}) {
    for (const char* method : {"svgp", "sgpr", "fitc", "dtc", "pep"}) {
      check_theta({.method = method,
                   .kernel = "matern32 + linear",
                   .likelihood = noise,
                   .mean = "linear",
                   .inducing = 6});
    }
    for (const char* method : {"svgp", "sgpr"}) {
      check_theta({.method = method,
                   .bound = "tight",
                   .likelihood = noise,
                   .mean = "constant",
                   .inducing = 6});
    }
    check_theta({.method = "exact", .likelihood = noise, .mean = "constant", .inducing = 30});
  }
}

TEST(Gradients, OverSeveralTilesAndStrips) {
  check_theta({.kernel = "matern12", .inducing = 37}, 600);
}

TEST(Gradients, OfEveryLikelihood) {
  for (const std::string& likelihood : likelihoods()) {
    const Design design{.likelihood = likelihood, .mean = "linear", .inducing = 4};
    check_theta(design);
    check_q(design, Derivatives::all);
    check_q(design, Derivatives::of_q);
  }
  check_q({.bound = "tight", .inducing = 4}, Derivatives::all);
  check_q({.bound = "tight", .inducing = 4}, Derivatives::of_q);
}

TEST(Gradients, ThroughTwoAndThreeLayers) {
  for (const Index layers : {2, 3}) {
    for (const Index width : {1, 2, 3}) {
      Design design{.method = "deep",
                    .kernel = "matern52 + linear",
                    .mean = "linear",
                    .inducing = 4,
                    .layers = layers,
                    .width = width,
                    .samples = width};
      design.likelihood = width == 1 ? "gaussian" : width == 2 ? "softmax" : "poisson";
      check_theta(design);
      check_q(design, Derivatives::all);
      check_q(design, Derivatives::of_q);
    }
  }
  for (const std::string& kernel : kernels()) {
    check_theta(
        {.method = "deep", .kernel = kernel, .inducing = 3, .layers = 2, .width = 2, .samples = 1},
        10);
  }
}

TEST(Gradients, OfThePredictiveObjectiveAndOfSharedCovariances) {
  for (const Index layers : {1, 2, 3}) {
    for (const char* objective : {"predictive", "elbo"}) {
      const Design design{
          .method = "deep",
          .kernel = "matern52 + linear",
          .likelihood = layers == 2 ? "gaussian" : "gaussian(noise-variance=v, variance=0.2)",
          .mean = "linear",
          .inducing = 4,
          .layers = layers,
          .width = 3,
          .samples = 7 - layers,
          .objective = objective,
          .shares_covariance = true};
      check_theta(design, layers == 2 ? 150 : 30);
      check_q(design, Derivatives::all);
      check_q(design, Derivatives::of_q);
    }
  }
}

TEST(Gradients, OfTheLayerByItsInputs) {
  for (const std::string& kernel : kernels()) {
    Toy toy({.kernel = kernel, .likelihood = "softmax", .mean = "linear", .inducing = 5}, 6);
    SparseLayer layer(toy.gp->first(), Cores());
    ASSERT_TRUE(
        layer.set_prior(toy.gp->parameters().constrain(toy.state.theta), {}, toy.state.jitter));
    layer.set_posterior(toy.state.q, {.grams = true, .gradient = true, .unexplained = true});
    Marginals slopes;
    slopes.mean.shape(6, 3) = normal_matrix(6, 3, 31);
    slopes.variance.shape(6, 3) = normal_matrix(6, 3, 32);
    slopes.unexplained.shape(6) = normal_matrix(6, 1, 33);
    LayerWorkspace work;
    const auto value = [&](const Vector& x) {
      layer.pass().forward({x.data(), 2, 6}, work);
      return (*work.q.mean).cwiseProduct(*slopes.mean).sum() +
             (*work.q.variance).cwiseProduct(*slopes.variance).sum() +
             (*work.q.unexplained).cwiseProduct(*slopes.unexplained).sum();
    };
    const Vector x = normal_matrix(12, 1, 34);
    Vector dx = Vector::Zero(12);
    LayerSums sums;
    layer.pass().clear(sums);
    value(x);
    Vector by_values = Vector::Zero(toy.state.theta.size());
    layer.pass().backward({x.data(), 2, 6}, slopes, work, sums,
                          {by_values, toy.gp->first().z(by_values), {dx.data(), 2, 6}});
    EXPECT_TRUE(is_gradient_of(dx, value, x)) << kernel;
  }
}

}  // namespace
}  // namespace shardgp::test
