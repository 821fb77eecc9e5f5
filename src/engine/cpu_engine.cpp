#include "engine/cpu_engine.hpp"
#include <cassert>
#include "optim/variational.hpp"

namespace shardgp {
namespace {

// The model's state and the state of q's optimisers, which together make up a snapshot.
struct VariationalState {
  ModelState model;
  std::vector<NaturalGradient> natural;
  std::vector<Adam> adam;

  explicit VariationalState(ModelState start)
      : model(std::move(start)), natural(model.q.size()), adam(model.q.size()) {}

  VariationalState(ModelState state, const StateDict& saved) : VariationalState(std::move(state)) {
    for (std::size_t k = 0; k < natural.size(); ++k) {
      natural[k] = load_fields<NaturalGradient>(saved.part(fmt::format("natural/{}", k)));
      adam[k] = load_fields<Adam>(saved.part(fmt::format("q_adam/{}", k)));
    }
  }

  [[nodiscard]] StateDict save_optimizers() const {
    StateDict entries;
    for (std::size_t k = 0; k < natural.size(); ++k) {
      entries.nest(fmt::format("natural/{}", k), save_fields(natural[k]));
      entries.nest(fmt::format("q_adam/{}", k), save_fields(adam[k]));
    }
    return entries;
  }
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(std::unique_ptr<Objective> objective, ModelState start, const Cores& cores)
      : objective_(std::move(objective)),
        cores_(cores),
        current_(std::move(start)),
        snapshot_(current_),
        spare_(current_.natural.size()) {}

  [[nodiscard]] const Vector& theta() const override { return current_.model.theta; }
  void set_theta(const Vector& theta) override {
    assert(theta.size() == current_.model.theta.size());
    current_.model.theta = theta;
  }
  [[nodiscard]] double jitter() const override { return current_.model.jitter; }
  void set_jitter(double jitter) override { current_.model.jitter = jitter; }
  [[nodiscard]] Index latents() const override { return std::ssize(current_.model.q); }

  Evaluated evaluate(Rows& rows, EvaluationRequest request) override {
    return evaluate_at(current_.model, rows, request, at_current_);
  }

  void natural_step(Index latent, double gamma, double reach) override {
    current_.natural[latent].ascend(current_.model.q[latent], p(latent), at_current_.gram[latent],
                                    {gamma, reach}, cores_, std::move(spare_[latent]));
  }

  void adam_step(Index latent, double learning_rate) override {
    ascend_by_adam(current_.adam[latent], current_.model.q[latent], p(latent),
                   at_current_.gram[latent], learning_rate, cores_);
  }

  // The snapshot shares T and Λ with the current state. The next natural step writes to the memory
  // of the old snapshot, so the two states swap their matrices and nothing is copied.
  void take_snapshot() override {
    for (std::size_t k = 0; k < spare_.size(); ++k) {
      if (snapshot_.natural[k].precision->size() == 0) continue;
      spare_[k] = {std::move(snapshot_.model.q[k].factor),
                   std::move(snapshot_.natural[k].precision)};
    }
    snapshot_ = current_;
  }

  double snapshot_value(Rows& rows, Index step) override {
    ModelState state = snapshot_.model;
    ObjectiveValue found;
    return evaluate_at(state, rows, {step}, found).value;
  }

  void restore_snapshot() override { current_ = snapshot_; }

  void release_memory() override {
    objective_->release_memory();
    at_current_ = {};
  }

  [[nodiscard]] const ModelState& export_state() const override { return current_.model; }

  [[nodiscard]] StateDict save() const override {
    StateDict entries;
    entries.nest("now", current_.save_optimizers());
    entries.nest("before", snapshot_.save_optimizers());
    entries.nest("before/point", snapshot_.model.save());
    return entries;
  }

  void load(ModelState state, const StateDict& saved) override {
    current_ = VariationalState(std::move(state), saved.part("now"));
    snapshot_ =
        VariationalState(ModelState::load(saved.part("before/point")), saved.part("before"));
  }

  double value_at(ModelState& state, Rows& rows) override {
    ObjectiveValue found;
    return evaluate_at(state, rows, {}, found).value;
  }

 private:
  [[nodiscard]] ConstView p(Index latent) const {
    assert(latent < at_current_.p.cols());
    return columns(ConstView(at_current_.p), latent, 1);
  }

  Evaluated evaluate_at(ModelState& state, Rows& rows, EvaluationRequest request,
                        ObjectiveValue& found) {
    const double jitter = state.jitter;
    try {
      objective_->evaluate(state, rows, request, found);
    } catch (const Stopped&) {
      state.jitter = jitter;
      throw;
    }
    return {found.value, request.derivatives == Derivatives::all ? found.gradient : Vector(),
            state.jitter > jitter ? std::optional(state.jitter) : std::nullopt};
  }

  std::unique_ptr<Objective> objective_;
  Cores cores_;
  VariationalState current_;
  VariationalState snapshot_;
  ObjectiveValue at_current_;
  std::vector<NaturalGradient::Spare> spare_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(std::unique_ptr<Objective> objective, ModelState start,
                                        const Cores& cores) {
  return std::make_unique<CpuEngine>(std::move(objective), std::move(start), cores);
}

}  // namespace shardgp
