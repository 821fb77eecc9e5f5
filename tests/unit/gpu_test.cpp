#include "support/gpu.hpp"
#include "gpu/gpu_engine.hpp"
#include "gpu/module.hpp"
#include "methods/catalogue.hpp"
#include "methods/devices.hpp"
#include "support/toy.hpp"

// The GPU engine against the CPU's.
namespace shardgp::test {
namespace {

static_assert(!std::is_constructible_v<ConstView, gpu::DeviceMatrix> &&
              !std::is_convertible_v<gpu::DeviceMatrix, Matrix> &&
              !std::is_constructible_v<const double*, gpu::Address> &&
              !std::is_convertible_v<gpu::Address, std::uintptr_t>);

constexpr double engines_agree = 1e-9;

std::shared_ptr<const Device> gpu_for(Toy& toy) {
  return open_device(true, toy.team, [](const std::string&) {});
}

void expect_same_entries(const StateDict& found, const StateDict& expected) {
  ASSERT_EQ(found.values().size(), expected.values().size());
  for (const auto& [name, value] : expected.values()) {
    if (const auto* matrix = std::get_if<SharedMatrix>(value.get())) {
      EXPECT_TRUE((*matrix)->size() == 0
                      ? found.get<Matrix>(name).size() == 0
                      : is_close(found.get<Matrix>(name), **matrix, engines_agree))
          << name;
    } else if (const auto* vector = std::get_if<Vector>(value.get());
               vector && vector->size() > 0) {
      EXPECT_TRUE(is_close(found.get<Vector>(name), *vector, engines_agree)) << name;
    } else {
      EXPECT_TRUE(*found.values().at(name) == *value) << name;
    }
  }
}

// Takes steps of every kind with both engines, and compares all that they return.
void compare_steps(const Design& design, Index rows = 150, Index features = 2, int threads = 1) {
  SCOPED_TRACE(fmt::format("{} {} {}", design.method, design.kernel, design.likelihood));
  Toy toy(design, rows, features, threads);
  toy.state.jitter = 0.01;
  const auto on_gpu = gpu_for(toy)->open(toy.request(), toy.state);
  const auto on_cpu = cpu_device().open(toy.request(), toy.state);
  using enum Derivatives;
  for (const auto& [wanted, is_natural] :
       {std::pair(all, false), {of_q, false}, {all, true}, {of_q, true}, {none, true}}) {
    const Evaluated found = on_gpu->evaluate(toy.rows, {3, wanted});
    const Evaluated expected = on_cpu->evaluate(toy.rows, {3, wanted});
    EXPECT_NEAR(found.value, expected.value, engines_agree * std::abs(expected.value));
    if (wanted == all) EXPECT_TRUE(is_close(found.gradient, expected.gradient, engines_agree));
    for (Engine* engine : {on_gpu.get(), on_cpu.get()}) {
      engine->take_snapshot();
      if (wanted == all) engine->set_theta(engine->theta() + 0.01 * expected.gradient.normalized());
      for (Index k = 0; k < engine->latents() && wanted != none && design.method == "svgp"; ++k)
        is_natural ? engine->natural_step(k, 0.3, 2) : engine->adam_step(k, 0.01);
    }
  }
  expect_same_entries(on_gpu->export_state().save(), on_cpu->export_state().save());
  expect_same_entries(on_gpu->save(), on_cpu->save());
}

TEST(Gpu, StepsAgreeWithTheCpusForEveryKernel) {
  for (const std::string& kernel : kernels()) compare_steps({.kernel = kernel, .inducing = 7});
  compare_steps({.kernel = "rq * (rbf + linear * (matern12 + constant)) + cosine", .inducing = 7});
}

TEST(Gpu, StepsAgreeWithTheCpusForEveryLikelihoodAndMethod) {
  for (const std::string& likelihood : likelihoods())
    compare_steps({.likelihood = likelihood, .mean = "linear", .inducing = 7});
  for (const char* method : {"sgpr", "fitc", "dtc", "pep"})
    compare_steps({.method = method, .inducing = 7});
  for (const char* method : {"svgp", "sgpr"})
    compare_steps({.method = method, .bound = "tight", .inducing = 7});
}

TEST(Gpu, StepsAgreeOverSeveralBlocksAndAtAnyShape) {
  compare_steps({.inducing = 3}, 2 * 16'384 + 77, 2, 3);
  compare_steps({.inducing = 1}, 1, 1);
  compare_steps({.kernel = "matern32", .inducing = 290}, 333, 11, 2);
}

TEST(Gpu, PredictionsAgreeWithTheCpus) {
  for (const std::string& likelihood : likelihoods()) {
    Toy toy({.likelihood = likelihood, .mean = "linear", .inducing = 9},
            likelihood == "gaussian" ? 17'000 : 140);
    const auto found = make_predictor({toy.gp, toy.state}, Cores(), *gpu_for(toy));
    const auto expected = make_predictor({toy.gp, toy.state});
    const Chunk& rows = toy.rows.chunk;
    const Predictions a = found->predict(rows, toy.columns, true, 2);
    const Predictions b = expected->predict(rows, toy.columns);
    EXPECT_TRUE(is_close(a.numbers, b.numbers, engines_agree)) << likelihood;
    EXPECT_TRUE(is_close(a.log_density, b.log_density, engines_agree)) << likelihood;
    if (likelihood != "poisson") continue;
    EXPECT_EQ(found->gradients(rows).mean, expected->gradients(rows).mean);
    EXPECT_EQ(found->covariance(rows), expected->covariance(rows));
    EXPECT_EQ(found->draw({0, 2}, 1)->latent(rows), expected->draw({0, 2}, 1)->latent(rows));
  }
}

// A step's copies are of the batch, the row terms, and a few dozen vectors of length m.
TEST(Gpu, AStepCopiesNoMatrixOfOrderM) {
  constexpr Index m = 300, rows = 100, features = 2;
  for (const std::string method : {"svgp", "sgpr"}) {
    Toy toy({.method = method, .inducing = m}, rows, features);
    const gpu::Algebra algebra(gpu::open_backend(0));
    const auto engine = gpu::make_gpu_engine(algebra, toy.request(), toy.state);
    const Index before = algebra.numbers_copied();
    engine->evaluate(toy.rows, {0, Derivatives::all});
    engine->take_snapshot();
    if (method == "svgp") engine->natural_step(0, 0.1, 1);
    const auto pinned = engine->pin_state();
    EXPECT_LT(algebra.numbers_copied() - before, 2 * rows * (features + 6) + 40 * m);
    EXPECT_EQ(pinned().checksum(), engine->export_state().checksum());
  }
}

}  // namespace
}  // namespace shardgp::test
