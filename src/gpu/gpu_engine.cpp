#include "gpu/gpu_engine.hpp"

#include "gpu/gpu_objective.hpp"

namespace shardgp::gpu {
namespace {

// A device can fail on one rank alone, so each step's work on it goes through the team.
class GpuEngine final : public Engine {
 public:
  GpuEngine(const Algebra& algebra, const EngineRequest& request, const ModelState& start)
      : algebra_(algebra),
        team_(request.context.team),
        objective_(algebra, request),
        current_(algebra, VariationalState(start)),
        snapshot_(current_) {}

  [[nodiscard]] const Vector& theta() const override { return current_.theta; }
  void set_theta(const Vector& theta) override { current_.theta = theta; }
  [[nodiscard]] double jitter() const override { return current_.jitter; }
  void set_jitter(double jitter) override { current_.jitter = jitter; }
  [[nodiscard]] Index latents() const override { return std::ssize(current_.q); }

  Evaluated evaluate(Rows& rows, EvaluationRequest request) override {
    found_ = {};
    exported_ = {};
    GpuState state = current_;
    found_ = objective_.evaluate(state, rows, request);
    const double jitter = std::exchange(current_, std::move(state)).jitter;
    return {found_.value, found_.gradient,
            current_.jitter > jitter ? std::optional(current_.jitter) : std::nullopt};
  }

  void natural_step(Index latent, double gamma, double reach) override {
    team_.each([&] {
      current_.q[latent].natural_step(algebra_, found_.p.col(latent), found_.gram[latent],
                                      {gamma, reach});
    });
  }

  void adam_step(Index latent, double learning_rate) override {
    team_.each([&] {
      current_.q[latent].adam_step(algebra_, found_.p.col(latent), found_.gram[latent],
                                   learning_rate);
    });
  }

  void take_snapshot() override { snapshot_ = current_; }
  double snapshot_value(Rows& rows, Index step) override {
    GpuState state = snapshot_;
    return objective_.evaluate(state, rows, {step}).value;
  }
  void restore_snapshot() override { current_ = snapshot_; }

  void release_memory() override {
    objective_.release_memory();
    found_ = {};
  }

  [[nodiscard]] const ModelState& export_state() const override {
    return exported_ = current_.model(algebra_);
  }
  [[nodiscard]] std::function<ModelState()> pin_state() const override {
    return [algebra = algebra_, state = current_] { return state.model(algebra); };
  }

  [[nodiscard]] StateDict save() const override {
    return save_states(current_.download(algebra_), snapshot_.download(algebra_));
  }

  void load(ModelState state, const StateDict& saved) override {
    const auto [current, snapshot] = load_states(std::move(state), saved);
    current_ = GpuState(algebra_, current);
    snapshot_ = GpuState(algebra_, snapshot);
  }

  double value_at(ModelState& state, Rows& rows) override {
    GpuState at = current_;
    team_.each([&] { at = GpuState(algebra_, VariationalState(state)); });
    const double value = objective_.evaluate(at, rows, {}).value;
    state.jitter = at.jitter;
    if (objective_.is_collapsed()) team_.each([&] { state = at.model(algebra_); });
    return value;
  }

 private:
  Algebra algebra_;
  Team& team_;
  GpuObjective objective_;
  GpuState current_;
  GpuState snapshot_;
  GpuValue found_;  // at the current state
  mutable ModelState exported_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(const Algebra& algebra, const EngineRequest& request,
                                        const ModelState& start) {
  std::unique_ptr<Engine> engine;
  request.context.team.each([&] { engine = std::make_unique<GpuEngine>(algebra, request, start); });
  return engine;
}

}  // namespace shardgp::gpu
