#include "methods/catalogue.hpp"
#include "predict/posterior.hpp"
#include "support/toy.hpp"

// The weights and offsets of rows, in the objectives and in predictions.
namespace shardgp::test {
namespace {

// A toy's problem on other rows. They have its four columns, and then an offset and a weight.
struct WeightedToy {
  WeightedToy(const Toy& toy, const Matrix& table)
      : rows(table), columns{toy.columns.target, toy.columns.noise, 4, 5} {
    Specification spec = toy.gp->spec();
    const bool exact = spec.design.method == "exact";
    if (exact) spec.design.inducing = table.rows();
    gp = make_gp(spec);
    state = toy.state;
    if (exact) {
      state = gp->start(gp->parameters().starting_values(), Matrix(table.leftCols(2)), 0);
      state.theta.head(checked()) = toy.state.theta.head(checked());
      objective = make_exact(*gp, columns, toy.context, rows.chunk);
    } else {
      const bool takes_batches = find_method(spec.design.method).traits.takes_batches;
      objective = (takes_batches ? make_svgp : make_collapsed)(*gp, columns, toy.context);
    }
  }

  // The exact GP's Z is its data, and has no gradient.
  [[nodiscard]] Index checked() const {
    return gp->spec().design.method == "exact" ? gp->first().inducing.offset : state.theta.size();
  }
  ObjectiveValue evaluate(ModelState at) {
    ObjectiveValue out;
    objective->evaluate(at, rows, {7, Derivatives::all}, out);
    return out;
  }

  OneChunk rows;
  TargetColumns columns;
  std::shared_ptr<const Gp> gp;
  std::unique_ptr<Objective> objective;
  ModelState state;
};

Matrix with_offsets_and_weights(const Matrix& table) {
  Matrix wider(table.rows(), 6);
  wider << table, 0.5 * normal_matrix(table.rows(), 1, 8),
      (1 + 3 * uniform_matrix(table.rows(), 1, 9).array()).floor().matrix();
  return wider;
}

// Each copy keeps its row's number, and so its Monte Carlo draws.
std::vector<Index> copies_of(const Matrix& table) {
  std::vector<Index> copies;
  for (Index i = 0; i < table.rows(); ++i) copies.insert(copies.end(), std::lround(table(i, 5)), i);
  return copies;
}

std::vector<Design> weighted_designs() {
  std::vector<Design> all;
  for (const char* method : {"sgpr", "fitc", "dtc", "pep", "exact"})
    all.push_back({.method = method, .mean = "constant"});
  all.push_back({.method = "exact", .likelihood = "gaussian(noise-variance=n, variance=0.1)"});
  for (const std::string& likelihood : likelihoods())
    all.push_back({.likelihood = likelihood, .mean = "constant"});
  all.push_back({.method = "deep", .layers = 2, .width = 2, .samples = 2});
  for (Design& design : all) design.inducing = design.method == "exact" ? 30 : 5;
  return all;
}

TEST(Weights, AWholeWeightEqualsRepeatingTheRowAndTheGradientIsRight) {
  for (const Design& design : weighted_designs()) {
    SCOPED_TRACE(design.method + " " + design.likelihood);
    const Toy toy(design);
    const Matrix table = with_offsets_and_weights(toy.table);
    Matrix repeated = table(copies_of(table), Eigen::indexing::all);
    repeated.col(5).setOnes();
    WeightedToy weighted(toy, table);
    WeightedToy plain(toy, repeated);
    plain.rows.chunk.number = copies_of(table);

    const ObjectiveValue found = weighted.evaluate(weighted.state);
    const ObjectiveValue expected = plain.evaluate(plain.state);
    const Index count = weighted.checked();
    EXPECT_NEAR(found.value, expected.value, 1e-10 * std::abs(expected.value));
    EXPECT_TRUE(is_close(found.gradient.head(count), expected.gradient.head(count), 1e-9));
    const auto value = [&](const Vector& head) {
      ModelState moved = weighted.state;
      moved.theta.head(count) = head;
      return weighted.evaluate(moved).value;
    };
    EXPECT_TRUE(
        is_gradient_of(found.gradient.head(count), value, weighted.state.theta.head(count)));
  }
}

TEST(Offsets, AConstantOneEqualsRaisingTheMean) {
  for (Design design : weighted_designs()) {
    if (design.likelihood == "softmax") continue;
    design.mean = "constant";
    SCOPED_TRACE(design.method + " " + design.likelihood);
    const Toy toy(design);
    Matrix table = with_offsets_and_weights(toy.table);
    table.col(4).setConstant(0.4);
    WeightedToy offset(toy, table);
    table.col(4).setZero();
    WeightedToy raised(toy, table);
    const Parameters& parameters = raised.gp->parameters();
    Vector values = parameters.constrain(raised.state.theta);
    const auto& entries = parameters.entries();
    values[std::ranges::find(entries, "mean.constant", &Parameters::Entry::name)->slice.offset] +=
        0.4;
    raised.state.theta = parameters.unconstrain(values);
    const double expected = raised.evaluate(raised.state).value;
    EXPECT_NEAR(offset.evaluate(offset.state).value, expected, 1e-9 * std::abs(expected));
    if (design.method == "exact") continue;  // its posterior needs the evaluated state

    const Posterior with({offset.gp, offset.state});
    const Posterior without({raised.gp, raised.state});
    const Chunk& rows = offset.rows.chunk;
    EXPECT_TRUE(is_close(with.predict(rows, offset.columns).numbers,
                         without.predict(rows, {.noise = 3}).numbers, 1e-8));
    EXPECT_TRUE(is_close(with.draw({0, 2}, 1)->response(rows, 1, offset.columns)[0],
                         without.draw({0, 2}, 1)->response(rows)[0], 1e-8));
    if (!toy.gp->spec().target.labels.empty()) continue;
    EXPECT_TRUE(
        is_close(with.gradients(rows, 1, offset.columns).mean, without.gradients(rows).mean, 1e-8));
  }
}

}  // namespace
}  // namespace shardgp::test
