#include "engine/device.hpp"
#include "support/folder.hpp"
#include "support/gpu.hpp"
#include "support/toy.hpp"
#include "train/train.hpp"

namespace shardgp::test {
namespace {

constexpr EvaluationRequest with_gradient{.derivatives = Derivatives::all};

std::unique_ptr<Engine> engine_for(Toy& toy) {
  return tested_device(toy.team)->open(toy.request(), toy.state);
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
  EXPECT_NEAR(engine->snapshot_value(toy.rows, 0), before.value, 1e-12 * std::abs(before.value));
  EXPECT_EQ(engine->export_state().checksum(), after);
  engine->restore_snapshot();
  step_both_ways(*engine, engine->evaluate(toy.rows, with_gradient));
  EXPECT_EQ(engine->export_state().checksum(), after);
}

TEST(Engine, StepsSwapTwoMatricesAndLeaveSavedStatesAlone) {
  Toy toy({.inducing = 5});
  const auto engine = engine_for(toy);
  const auto step = [&] {
    engine->evaluate(toy.rows, with_gradient);
    engine->take_snapshot();
    engine->natural_step(0, 0.3, 2);
    return engine->export_state().q[0].factor->data();
  };
  step();
  const std::array places = {step(), step(), step(), step()};
  EXPECT_EQ(places[0], places[2]);
  EXPECT_EQ(places[1], places[3]);

  const StateDict saved = engine->export_state().save();
  EXPECT_EQ(saved.get<Matrix>("q/0/factor").data(), places[3]);
  const auto checksum = saved.checksum();
  for (int i = 0; i < 3; ++i) step();
  EXPECT_EQ(saved.checksum(), checksum);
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

// A CPU engine that is stopped in the middle of its sixth natural step.
class InterruptedEngine final : public Engine {
 public:
  explicit InterruptedEngine(std::unique_ptr<Engine> cpu) : cpu_(std::move(cpu)) {}

  void natural_step(Index latent, double gamma, double reach) override {
    if (++natural_steps_ == 6) throw Stopped();
    cpu_->natural_step(latent, gamma, reach);
  }

  [[nodiscard]] const Vector& theta() const override { return cpu_->theta(); }
  void set_theta(const Vector& theta) override { cpu_->set_theta(theta); }
  [[nodiscard]] double jitter() const override { return cpu_->jitter(); }
  void set_jitter(double jitter) override { cpu_->set_jitter(jitter); }
  [[nodiscard]] Index latents() const override { return cpu_->latents(); }
  Evaluated evaluate(Rows& rows, EvaluationRequest request) override {
    return cpu_->evaluate(rows, request);
  }
  void adam_step(Index latent, double rate) override { cpu_->adam_step(latent, rate); }
  void take_snapshot() override { cpu_->take_snapshot(); }
  double snapshot_value(Rows& rows, Index step) override {
    return cpu_->snapshot_value(rows, step);
  }
  void restore_snapshot() override { cpu_->restore_snapshot(); }
  void release_memory() override { cpu_->release_memory(); }
  [[nodiscard]] const ModelState& export_state() const override { return cpu_->export_state(); }
  [[nodiscard]] StateDict save() const override { return cpu_->save(); }
  void load(ModelState state, const StateDict& saved) override {
    cpu_->load(std::move(state), saved);
  }
  double value_at(ModelState& state, Rows& rows) override { return cpu_->value_at(state, rows); }

 private:
  std::unique_ptr<Engine> cpu_;
  int natural_steps_ = 0;
};

// Like the CPU, but for one kernel, and with engines that are interrupted.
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
    return std::make_unique<InterruptedEngine>(cpu_device().open(request, std::move(start)));
  }
};

using Interruptions = InFolder;

// θ and the first of the two latent functions have moved when the stop arrives.
TEST_F(Interruptions, AStepThatIsStoppedWhileQMovesIsRepeatedExactly) {
  write_csv("t.csv", "a,b,y", normal_matrix(200, 3, 1));
  const auto train = [](const std::string& out, std::shared_ptr<const Device> device) {
    Reducer alone;
    Team team(alone);
    const OptionMap given = {{"data", "t.csv"},
                             {"out", out},
                             {"resume", "true"},
                             {"kernel", "rbf"},
                             {"likelihood", "heteroscedastic"},
                             {"inducing", "5"},
                             {"batch-size", "50"},
                             {"restarts", "1"},
                             {"steps", "8"}};
    return train_on_table(read_train_options(given), team, {}, nullptr, std::move(device));
  };
  EXPECT_EQ(train("stopped", std::make_shared<RbfOnly>()).steps, 2);
  EXPECT_EQ(train("stopped", nullptr).model.value_or(SavedModel()).save().checksum(),
            train("whole", nullptr).model.value_or(SavedModel()).save().checksum());
}

TEST(Engine, ADeviceRefusesByNameWhatItCannotCompute) {
  const auto value_with = [](const std::string& kernel) {
    Toy toy({.kernel = kernel, .inducing = 4});
    return RbfOnly().open(toy.request(), toy.state)->evaluate(toy.rows, {}).value;
  };
  Toy toy({.kernel = "rbf", .inducing = 4});
  EXPECT_EQ(value_with("rbf"), toy.value(toy.state));
  EXPECT_TRUE(is_refused([&] { value_with("periodic"); }, Fault::options,
                         {"the test device does not support the kernel periodic"}));
}

}  // namespace
}  // namespace shardgp::test
