#include "engine/cpu_engine.hpp"
#include "engine/device.hpp"
#include "support/folder.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

constexpr EvaluationRequest with_gradient{.derivatives = Derivatives::all};

std::unique_ptr<Engine> engine_for(Toy& toy) {
  return make_cpu_engine(make_svgp(*toy.gp, toy.columns, toy.context), toy.state);
}

void step_both_ways(Engine& engine, const Evaluated& found) {
  engine.set_theta(engine.theta() + 1e-4 * found.gradient);
  engine.natural_step(0, 0.3, 2);
  engine.adam_step(1, 0.01);
}

TEST(Engine, AStepAfterAnUndoIsTheStepThatWasUndone) {
  Toy toy({.likelihood = "heteroscedastic", .inducing = 5});
  const auto engine = engine_for(toy);
  step_both_ways(*engine, engine->evaluate(toy.rows, with_gradient));
  const Evaluated before = engine->evaluate(toy.rows, with_gradient);
  engine->take_snapshot();
  step_both_ways(*engine, before);
  const auto after = engine->export_state().checksum();

  EXPECT_GT(engine->evaluate(toy.rows, with_gradient).value, before.value);
  const Evaluated again = engine->evaluate_snapshot(toy.rows, with_gradient);
  EXPECT_EQ(again.value, before.value);
  EXPECT_EQ(engine->export_state().checksum(), after);
  engine->restore_snapshot();
  step_both_ways(*engine, again);
  EXPECT_EQ(engine->export_state().checksum(), after);
}

TEST(Engine, AnotherEngineGoesOnFromWhatOneHasSaved) {
  Toy toy({.likelihood = "heteroscedastic", .inducing = 5});
  const auto first = engine_for(toy);
  const auto second = engine_for(toy);
  step_both_ways(*first, first->evaluate(toy.rows, with_gradient));
  second->load(first->export_state(), first->save());
  for (Engine* engine : {first.get(), second.get()})
    step_both_ways(*engine, engine->evaluate(toy.rows, with_gradient));
  EXPECT_EQ(first->export_state().checksum(), second->export_state().checksum());
  EXPECT_EQ(first->save().checksum(), second->save().checksum());
}

// Like the CPU, but for one kernel.
class RbfOnly final : public Device {
 public:
  [[nodiscard]] std::string name() const override { return "test"; }
  [[nodiscard]] std::optional<std::string> unsupported_part(
      const EngineRequest& request) const override {
    if (request.gp.last().kernel->describe().kind == KernelDescription::Kind::rbf) return {};
    return "the kernel " + request.gp.spec().design.kernel;
  }
  [[nodiscard]] Bounds bounds(const EngineRequest& request, const ModelState& state, Rows& rows,
                              double count) const override {
    return cpu_device().bounds(request, state, rows, count);
  }
  [[nodiscard]] Index rows_at_a_time() const override { return cpu_device().rows_at_a_time(); }

 private:
  [[nodiscard]] std::unique_ptr<Engine> make_engine(const EngineRequest& request,
                                                    ModelState start) const override {
    return cpu_device().open(request, std::move(start));
  }
};

TEST(Engine, ADeviceRefusesByNameWhatItCannotCompute) {
  const auto value_with = [](const std::string& kernel) {
    Toy toy({.kernel = kernel, .inducing = 4});
    const EngineRequest request{"elbo", *toy.gp, toy.columns, toy.context,
                                [&] { return std::move(toy.objective); }};
    return RbfOnly().open(request, toy.state)->evaluate(toy.rows, {}).value;
  };
  Toy toy({.kernel = "rbf", .inducing = 4});
  EXPECT_EQ(value_with("rbf"), toy.value(toy.state));
  EXPECT_TRUE(is_refused([&] { value_with("periodic"); }, Fault::options,
                         {"the test device does not support the kernel periodic"}));
}

}  // namespace
}  // namespace shardgp::test
