#include <set>

#include "data/sampler.hpp"
#include "objectives/bounds.hpp"
#include "optim/variational.hpp"
#include "predict/posterior.hpp"
#include "support/gpu.hpp"
#include "support/toy.hpp"

// Mathematical identities between the objectives.
namespace shardgp::test {
namespace {

constexpr Index rows = 40;

Design design_of(const std::string& name, const std::string& likelihood = "gaussian") {
  return {.method = name == "tight" ? "sgpr" : name,
          .bound = name == "tight" ? "tight" : "standard",
          .kernel = "matern32(lengthscale=1.2) + linear",
          .likelihood = likelihood,
          .mean = "linear",
          .inducing = name == "exact" ? rows : 8};
}

double objective(const Design& design) {
  Toy toy(design, rows);
  return toy.value(toy.state);
}

void take_unit_natural_step(Toy& toy) {
  const ObjectiveValue found = toy.evaluate(toy.state, Derivatives::of_q);
  NaturalGradient().ascend(toy.state.q[0], found.p, found.gram[0], {}, Cores());
}

void set_inducing(Toy& toy, const Matrix& z, double jitter) {
  toy.gp->first().inducing.of(toy.state.theta) = z.reshaped();
  toy.state.jitter = jitter;
}

TEST(Objectives, EqualTheirDenseFormulas) {
  for (const char* noise : {"gaussian", "gaussian(noise-variance=v)"}) {
    for (const char* name : {"sgpr", "tight", "dtc", "fitc", "pep", "exact"}) {
      Toy toy(design_of(name, noise), rows);
      EXPECT_NEAR(toy.value(toy.state), toy.dense().objective(name), 1e-9) << name << ' ' << noise;
    }
  }
}

TEST(Objectives, BoundsEqualTheirDenseFormulas) {
  for (const char* bound : {"standard", "tight"}) {
    Design design = design_of("svgp", "gaussian(noise-variance=v)");
    design.bound = bound;
    Toy toy(design, rows);
    const Bounds bounds = tested_device(toy.team)->bounds(toy.request(), toy.state, toy.rows, rows);
    EXPECT_NEAR(bounds.lower, toy.dense().objective("sgpr"), 1e-9);
    EXPECT_NEAR(bounds.upper, toy.dense().objective("upper"), 1e-9);
    EXPECT_NEAR(bounds.at_q, toy.value(toy.state), 1e-9);
    EXPECT_NEAR(bounds.at_best_q, toy.dense().objective(design.bound == "tight" ? "tight" : "sgpr"),
                1e-9);
    toy.state.q[0] = bounds.best;
    EXPECT_NEAR(bounds.at_best_q, toy.value(toy.state), 1e-9);
  }
}

TEST(Objectives, AreOrdered) {
  Toy svgp(design_of("svgp"), rows);
  EXPECT_LT(svgp.value(svgp.state), objective(design_of("sgpr")));
  EXPECT_LT(objective(design_of("sgpr")), objective(design_of("tight")));
  EXPECT_LT(objective(design_of("tight")), objective(design_of("exact")));
  EXPECT_LT(
      objective(design_of("exact")),
      marginal_likelihood_bounds(*svgp.gp, svgp.columns, svgp.context, svgp.state, svgp.rows, rows)
          .upper);
}

TEST(Objectives, PowerEpRunsFromTitsiasToFitc) {
  const auto pep = [](double alpha) {
    Design design = design_of("pep");
    design.pep_alpha = alpha;
    return objective(design);
  };
  EXPECT_DOUBLE_EQ(pep(1), objective(design_of("fitc")));
  const double titsias = objective(design_of("sgpr"));
  EXPECT_LT(std::abs(pep(1e-4) - titsias), 0.02 * std::abs(pep(1e-2) - titsias));
  EXPECT_NEAR(pep(1e-10), titsias, 1e-6);
}

TEST(Objectives, AnotherInducingPointNeverLowersTitsiassBound) {
  Design design = design_of("sgpr");
  double before = -INFINITY;
  for (design.inducing = 1; design.inducing <= 25; ++design.inducing) {  // each Z heads the next
    const double now = objective(design);
    EXPECT_GE(now, before) << design.inducing;
    before = now;
  }
}

TEST(NaturalGradient, OneUnitStepReachesTheCollapsedBound) {
  Toy toy(design_of("svgp"), rows);
  take_unit_natural_step(toy);
  EXPECT_NEAR(toy.value(toy.state), toy.dense().objective("sgpr"), 1e-9);
}

TEST(NaturalGradient, WithZAtTheDataThatIsTheExactGp) {
  Design design = design_of("svgp");
  design.inducing = rows;
  Toy toy(design, rows);
  set_inducing(toy, toy.x(), 0);
  take_unit_natural_step(toy);
  EXPECT_NEAR(toy.value(toy.state), toy.dense().objective("exact"), 1e-8);

  Toy exact(design_of("exact"), rows);
  std::ignore = exact.evaluate(exact.state);
  const OneChunk elsewhere(normal_matrix(9, 2, 50));
  EXPECT_TRUE(is_close(Posterior({toy.gp, toy.state}).predict(elsewhere.chunk, {}).numbers,
                       Posterior({exact.gp, exact.state}).predict(elsewhere.chunk, {}).numbers,
                       1e-8));
}

TEST(NaturalGradient, ShortensAStepThatWouldMakeThePrecisionIndefinite) {
  WhitenedGaussian q = WhitenedGaussian::prior(3);
  NaturalGradient optimiser;
  optimiser.ascend(q, Vector(Vector::Ones(3)), Triangle::of(50 * Matrix::Identity(3, 3)), {},
                   Cores());
  EXPECT_TRUE(q.factor->allFinite() && q.mean.allFinite());
  const Matrix precision = unpacked({3, *optimiser.precision});
  EXPECT_GT(precision.diagonal().minCoeff(), 0.25);
  EXPECT_LT(precision.diagonal().maxCoeff(), 1);
}

// 103 rows in 10 strata of 10 or 11: over 110 steps every stratum runs through whole cycles.
TEST(Minibatches, TheirExactExpectationIsTheFullObjectiveOnAnyShards) {
  Toy toy(design_of("svgp"), 103);
  const ObjectiveValue all = toy.evaluate(toy.state);
  const Sampler sampler(103, 10, {5, Stream::batches});
  const double divergence = toy.state.q[0].divergence();
  for (Index ranks = 1; ranks <= 4; ++ranks) {
    double value = -divergence;
    Vector gradient = 0 * all.gradient;
    std::vector<WeightedRow> picks;
    for (Index draw = 0; draw < 110 * ranks; ++draw) {
      sampler.draw(draw / ranks, share_of(103, ranks, draw % ranks), picks);
      OneChunk batch(Matrix(picks.size(), toy.table.cols()));
      for (Index i = 0; i < std::ssize(picks); ++i) {
        (*batch.chunk.cells).col(i) = toy.table.row(picks[i].row);
        batch.chunk.weight(i) = picks[i].weight;
      }
      ObjectiveValue part;
      toy.objective->evaluate(toy.state, batch, {0, Derivatives::all}, part);
      value += (part.value + divergence) / 110;
      gradient += part.gradient / 110;
    }
    EXPECT_NEAR(value, all.value, 1e-11 * std::abs(all.value));
    EXPECT_TRUE(is_close(gradient, all.gradient, 1e-10));
  }
}

TEST(Minibatches, RowNumbersAre64Bit) {
  constexpr Index many = (Index{1} << 40) + 12'345;
  const RowRange last = share_of(many, 7, 6);
  EXPECT_EQ(last.end(), many);
  std::vector<WeightedRow> picks;
  Sampler(many, 7000, {1, Stream::batches}).draw(Index{1} << 33, last, picks);
  ASSERT_EQ(picks.size(), 1000U);
  double weight = 0;
  for (const WeightedRow& pick : picks) weight += pick.weight;
  EXPECT_EQ(weight, static_cast<double>(last.count));
  EXPECT_GT(picks.back().row, many - many / 7000 - 2);
}

TEST(Minibatches, AStratumOfMoreThan32BitsOfRowsIsSampledThroughout) {
  constexpr Index size = (Index{1} << 35) + 1;
  const Sampler sampler(2 * size, 2, {1, Stream::batches});
  std::vector<WeightedRow> picks;
  Index highest = 0;
  for (Index step = 0; step < 64; ++step) {
    sampler.draw(step << 20, {0, size}, picks);
    ASSERT_EQ(picks.size(), 1U);
    EXPECT_EQ(picks[0].weight, size);
    highest = std::max(highest, picks[0].row);
  }
  EXPECT_GT(highest, size / 2);
}

TEST(RowPass, MonteCarloDrawsDependOnEveryBitOfTheRowNumber) {
  for (const Design& design :
       {Design{.likelihood = "softmax", .inducing = 4},
        Design{.method = "deep", .inducing = 4, .layers = 2, .width = 2, .samples = 2}}) {
    const auto value_with = [&](Index shift) {
      Toy toy(design);
      for (Index& number : toy.rows.chunk.number) number += shift;
      return toy.value(toy.state);
    };
    const std::set values = {value_with(0), value_with(Index{1} << 32), value_with(Index{1} << 33),
                             value_with(Index{1} << 53), value_with(Index{1} << 32)};
    EXPECT_EQ(values.size(), 4U) << design.method;
  }
}

TEST(RowPass, ThreadsAndFloat32GiveTheSameSums) {
  Toy one(design_of("svgp"), 1500);
  Toy three(design_of("svgp"), 1500, 2, 3);
  const ObjectiveValue expected = one.evaluate(one.state);
  EXPECT_TRUE(is_close(three.evaluate(three.state).gradient, expected.gradient, 1e-12));
  const ObjectiveValue single = one.evaluate(one.state, Derivatives::all, Precision::float32);
  EXPECT_NE(single.value, expected.value);
  EXPECT_NEAR(single.value / expected.value, 1, 1e-5);
  EXPECT_TRUE(is_close(single.gradient, expected.gradient, 1e-3));
}

TEST(RowPass, RaisesTheJitterWhenAFactorisationFails) {
  Toy toy({.inducing = 20});
  set_inducing(toy, Matrix::Ones(20, 2), 0);
  EXPECT_TRUE(toy.evaluate(toy.state).gradient.allFinite());
  EXPECT_GT(toy.state.jitter, 0);
  EXPECT_LT(toy.state.jitter, 1e-12);
}

TEST(HardCases, MaternKernelsAreFiniteAtAndNearDuplicates) {
  for (const char* kernel : {"matern12", "matern32", "matern52"}) {
    Toy toy({.kernel = kernel, .inducing = 6}, 12);
    for (Index i = 0; i < 12; ++i)
      (*toy.rows.chunk.cells)
          .col(i)
          .head(2)
          .setConstant(31.554 + 1e-8 * static_cast<double>(i % 3));
    set_inducing(toy, (*toy.rows.chunk.cells).topLeftCorner(2, 6).transpose(), 1e-6);
    const ObjectiveValue found = toy.evaluate(toy.state);
    EXPECT_TRUE(std::isfinite(found.value) && found.gradient.allFinite() && found.p.allFinite())
        << kernel;
  }
}

}  // namespace
}  // namespace shardgp::test
