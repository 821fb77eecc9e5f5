#include <numeric>

#include "analysis/target_covariance.hpp"
#include "model/mixed_targets.hpp"
#include "support/described_kernel.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

constexpr Index rows_of_toy = 14;
constexpr Index targets_of_toy = 3;

// Three targets of two features, of which a third of the cells are empty.
Matrix gappy_table(const Design& design) {
  const Matrix single = Toy(design, rows_of_toy).table;
  Matrix table(rows_of_toy, 2 + targets_of_toy + 1);
  table << single.leftCols(3), single.col(2).reverse(), single.col(2), single.col(3);
  table.col(4).head(6).reverseInPlace();
  for (Index i = 0; i < rows_of_toy; ++i) table(i, 2 + i % targets_of_toy) = NAN;
  return table;
}

struct MixedToy {
  MixedToy(Design design, Index latents, int threads = 1)
      : table(gappy_table(design)), rows(table), context{team, threads} {
    design.latents = latents;
    Specification spec = plain_specification(design, 2);
    spec.mixed.assign(targets_of_toy, spec.target);
    gp = make_gp(spec);
    objective = make_mixed(*gp, {2, 5}, context, design.method != "svgp");
    const Index m = design.inducing;
    state = gp->start(gp->parameters().starting_values(),
                      m == rows_of_toy ? x() : normal_matrix(m, 2, 4), 1e-11);
    const Index count = gp->inducing().offset;
    state.theta.head(count) += 0.3 * normal_matrix(count, 1, 5);
    const Index order = gp->order();
    state.q[0].mean = 0.5 * normal_matrix(order, 1, 6);
    state.q[0].factor.edit() =
        (0.5 * Matrix::Identity(order, order) + 0.03 * normal_matrix(order, order, 7))
            .triangularView<Eigen::Lower>();
  }

  ObjectiveValue evaluate(ModelState& at, Derivatives derivatives = Derivatives::all) {
    ObjectiveValue out;
    objective->evaluate(at, rows, {0, derivatives}, out);
    return out;
  }
  double value(ModelState at) { return evaluate(at, Derivatives::none).value; }
  [[nodiscard]] Matrix x() const { return table.leftCols(2); }
  [[nodiscard]] Vector values() const { return gp->parameters().constrain(state.theta); }

  // The prior covariance of the targets, one after another, at the rows of `a` and of `b`.
  [[nodiscard]] Matrix prior(const Matrix& a, const Matrix& b) const {
    const Vector all = values();
    const Matrix w = gp->mixing()->w(all);
    Matrix k = Matrix::Zero(targets_of_toy * a.rows(), targets_of_toy * b.rows());
    for (Index q = 0; q < w.cols(); ++q) {
      const Matrix own = described_matrix(gp->mixing()->latents[q].kernel->describe(), all, a, b);
      for (Index p = 0; p < w.rows(); ++p) {
        for (Index r = 0; r < w.rows(); ++r)
          k.block(p * a.rows(), r * b.rows(), a.rows(), b.rows()) += w(p, q) * w(r, q) * own;
      }
    }
    return k;
  }

  // The cells that have a value, with their covariance. The mean must be zero.
  struct Dense {
    std::vector<Index> cells;
    Vector y;
    Matrix covariance;
  };
  [[nodiscard]] Dense dense() const {
    const Vector y = table.middleCols(2, targets_of_toy).reshaped();
    Matrix covariance = prior(x(), x());
    const Vector all = values();
    std::vector<Index> cells;
    for (Index c = 0; c < y.size(); ++c) {
      const Likelihood& own = *gp->mixing()->outputs[c / rows_of_toy].likelihood;
      covariance(c, c) += dynamic_cast<const Gaussian&>(own).learned().of(all)[0];
      if (!std::isnan(y[c])) cells.push_back(c);
    }
    return {cells, y(cells), covariance(cells, cells)};
  }

  Reducer alone;
  Team team{alone};
  Matrix table;
  OneChunk rows;
  Context context;
  std::shared_ptr<const Gp> gp;
  std::unique_ptr<Objective> objective;
  ModelState state;
};

Design design_of(const char* method, Index m) {
  return {.method = method, .kernel = "matern32", .inducing = m};
}

TEST(Mixing, TheBoundIsTheDenseLikelihoodWithZAtEveryRowAndIsOtherwiseBelowIt) {
  for (const Index latents : {1, 2, 3}) {
    MixedToy full(design_of("sgpr", rows_of_toy), latents);
    const MixedToy::Dense dense = full.dense();
    const double truth = log_normal_density(dense.y, dense.covariance);
    EXPECT_NEAR(full.value(full.state), truth, 1e-7) << latents;
    for (const Design& design : {design_of("sgpr", 5), design_of("svgp", rows_of_toy)}) {
      MixedToy toy(design, latents);
      EXPECT_LT(toy.value(toy.state), truth);
    }
  }
}

TEST(Mixing, AnIdentityMixGivesTheSumOfTheIndependentBounds) {
  const Design design = design_of("sgpr", 5);
  MixedToy toy(design, targets_of_toy);
  Vector values = toy.values();
  toy.gp->mixing()->w(values).setIdentity();
  toy.state.theta = toy.gp->parameters().unconstrain(values);

  double sum = 0;
  for (Index p = 0; p < targets_of_toy; ++p) {
    const auto single = make_gp(plain_specification(design, 2));
    Vector own = single->parameters().starting_values();
    for (const Parameters::Entry& entry : single->parameters().entries()) {
      if (entry.name == "inducing") continue;
      const std::string owner = entry.name.starts_with("kernel") ? latent_name(p) : output_name(p);
      entry.slice.of(own) = std::ranges::find(toy.gp->parameters().entries(),
                                              owned_by(owner, entry.name), &Parameters::Entry::name)
                                ->slice.of(values);
    }
    ModelState state = single->start(own, toy.gp->first().z(values), toy.state.jitter);
    OneChunk rows(toy.table);
    rows.chunk.keep([&](Index i) { return !std::isnan(toy.table(i, 2 + p)); });
    ObjectiveValue found;
    make_collapsed(*single, {2 + p}, toy.context)->evaluate(state, rows, {}, found);
    sum += found.value;
  }
  EXPECT_NEAR(toy.value(toy.state), sum, 1e-9);
}

void check_gradient(const Design& design, int threads) {
  MixedToy toy(design, 2, threads);
  toy.state.jitter = 1e-4;
  const auto value_at = [&](const Vector& theta) {
    ModelState moved = toy.state;
    moved.theta = theta;
    return toy.value(moved);
  };
  ModelState at = toy.state;
  EXPECT_TRUE(is_gradient_of(toy.evaluate(at).gradient, value_at, toy.state.theta))
      << design.method << ' ' << design.kernel << ' ' << design.likelihood;
}

TEST(Mixing, GradientsAgreeWithDifferences) {
  for (const std::string& kernel : kernels())
    check_gradient({.method = "sgpr", .kernel = kernel, .mean = "linear", .inducing = 4}, 1);
  for (const std::string& likelihood : likelihoods()) {
    const Design design{.likelihood = likelihood, .mean = "constant", .inducing = 4};
    if (count_latents(design, 3) == 1) check_gradient(design, 2);
  }
}

TEST(Mixing, OneNaturalStepReachesTheCollapsedBound) {
  MixedToy toy(design_of("svgp", 5), 2);
  const auto make = [&] { return make_mixed(*toy.gp, {2}, toy.context, false); };
  const auto engine = cpu_device().open({"mixed", *toy.gp, {2}, toy.context, make}, toy.state);
  engine->evaluate(toy.rows, {0, Derivatives::of_q});
  engine->natural_step(0, 1, INFINITY);
  MixedToy collapsed(design_of("sgpr", 5), 2);
  EXPECT_NEAR(engine->evaluate(toy.rows, {}).value, collapsed.value(collapsed.state), 1e-9);
}

TEST(Mixing, PredictionsCovariancesAndDrawsAreThoseOfTheDensePosterior) {
  MixedToy toy(design_of("sgpr", rows_of_toy), 2);
  toy.evaluate(toy.state, Derivatives::none);
  const LoadedModel model(model_of({toy.gp, toy.state}));
  constexpr Index n = 4;
  const Matrix x = normal_matrix(n, 2, 9);
  const OneChunk rows(x);
  const MixedToy::Dense dense = toy.dense();
  const Matrix cross = toy.prior(toy.x(), x)(dense.cells, Eigen::indexing::all);
  const Matrix weights = solve(dense.covariance, cross).transpose();
  const Matrix mean = times(weights, dense.y);
  const Matrix covariance = toy.prior(x, x) - times(weights, cross);

  constexpr Index count = 4000;
  Matrix draws(targets_of_toy * n, count);
  for (Index p = 0; p < targets_of_toy; ++p) {
    const Predictor& predictor = model.predictor(p);
    EXPECT_TRUE(is_close(predictor.predict(rows.chunk, {}).numbers.col(Predictions::mean),
                         mean.middleRows(p * n, n), 1e-7));
    EXPECT_TRUE(
        is_close(predictor.covariance(rows.chunk), covariance.block(p * n, p * n, n, n), 1e-7));
    draws.middleRows(p * n, n) = predictor.draw({0, count}, 1, p)->latent(rows.chunk);
  }
  const std::array<std::size_t, 3> all = {0, 1, 2};
  const auto first_row = Eigen::seqN(0, targets_of_toy, n);
  EXPECT_TRUE(is_close(target_covariance(model, all, OneChunk(x.topRows(1)).chunk, {}, false),
                       covariance(first_row, first_row), 1e-7));
  // A sample covariance has a standard error of at most √(2/count) of the largest variance.
  draws.colwise() -= mean.col(0);
  EXPECT_TRUE(
      is_close(times(draws, draws.transpose()) / count, covariance, 5 * std::sqrt(2.0 / count)));
}

void check_input_gradients(const Predictor& predictor) {
  const Matrix x = normal_matrix(1, 2, 9);
  const InputGradients found = predictor.gradients(OneChunk(x).chunk);
  for (const Index column : {Predictions::mean, Predictions::variance}) {
    const auto at = [&](const Vector& point) {
      return predictor.predict(OneChunk(point.transpose()).chunk, {}).numbers(0, column);
    };
    const Matrix& gradient = column == Predictions::mean ? found.mean : found.variance;
    EXPECT_TRUE(is_gradient_of(gradient.transpose(), at, x.transpose()));
  }
}

TEST(Mixing, InputGradientsAgreeWithDifferences) {
  for (const char* likelihood : {"gaussian", "poisson"}) {
    const MixedToy toy({.likelihood = likelihood, .mean = "linear", .inducing = 5}, 2);
    check_input_gradients(LoadedModel(model_of({toy.gp, toy.state})).predictor(1));
  }
}

Basis toy_basis() {
  Basis basis{std::vector<Target>(4), Vector::LinSpaced(4, -1, 1), Matrix(4, 2),
              Vector::Constant(4, 1e-10)};
  basis.weights << 1, 0.5, 1, -0.5, 1, 0.5, 1, -0.5;
  basis.targets[1] = {.name = "b", .log = true, .scale = 3, .rows = 7};
  return basis;
}

TEST(Basis, ScoresAreFoundFromTheCellsThatDetermineThem) {
  const Basis basis = Basis::load(toy_basis().save());
  EXPECT_EQ(save_fields(basis.targets[1]).checksum(),
            save_fields(toy_basis().targets[1]).checksum());
  const Matrix scores = normal_matrix(2, 3, 1);
  Matrix y = times(basis.weights, scores);
  y(0, 1) = y(1, 2) = y(3, 2) = NAN;
  const Matrix found = basis.scores(y);
  EXPECT_TRUE(is_close(found.leftCols(2), scores.leftCols(2), 1e-8));
  EXPECT_TRUE(found.col(2).array().isNaN().all());  // its two cells have the same weights
}

TEST(Basis, ATargetIsTheMixOfTheScoresPlusWhatIsLeftOut) {
  SavedModel saved;
  Basis basis = toy_basis();
  basis.left_out.setConstant(0.3);
  saved.basis = std::make_shared<const Basis>(basis);
  const Toy first({.mean = "constant", .inducing = 5});
  const Toy second({.kernel = "matern52", .mean = "constant", .inducing = 6});
  saved.set_gps({{{first.gp, first.state}, {}, 0}, {{second.gp, second.state}, {}, 0}});
  const LoadedModel model(saved);

  const OneChunk rows(normal_matrix(3, 2, 9));
  const Matrix a = make_predictor(saved.latents[0].fitted)->predict(rows.chunk, {}).numbers;
  const Matrix b = make_predictor(saved.latents[1].fitted)->predict(rows.chunk, {}).numbers;
  const Matrix found = model.predictor(3).predict(rows.chunk, {}).numbers;
  using enum Predictions::Column;
  EXPECT_TRUE(is_close(found.col(mean), 1 + (a - 0.5 * b).col(mean).array(), 1e-12));
  EXPECT_TRUE(is_close(found.col(variance), 0.3 + (a + 0.25 * b).col(variance).array(), 1e-12));
  const Matrix between =
      target_covariance(model, std::array<std::size_t, 2>{0, 3}, rows.chunk, {}, true);
  EXPECT_NEAR(between(0, 1), (a - 0.25 * b).col(variance).mean(), 1e-12);
  EXPECT_NEAR(between(1, 1), found.col(variance).mean(), 1e-12);
  check_input_gradients(model.predictor(1));
}

}  // namespace
}  // namespace shardgp::test
