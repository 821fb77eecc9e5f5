#include "engine/cpu_engine.hpp"
#include <cassert>
#include "engine/variational_state.hpp"

namespace shardgp {
namespace {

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
    if (at_current_.curvature.order > 0) return predictive_step(latent, gamma);
    current_.natural[latent].ascend(current_.model.q[latent], p(latent), at_current_.gram[latent],
                                    {gamma, reach}, cores_, std::move(spare_[latent]));
  }

  void adam_step(Index latent, double learning_rate) override {
    if (at_current_.gram[latent].order == 0) {  // It shares the covariance of the one before.
      std::vector<WhitenedGaussian>& q = current_.model.q;
      q[latent].factor = q[latent - 1].factor;
      return ascend_mean_by_adam(current_.adam[latent], q[latent].mean, p(latent), learning_rate);
    }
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

  [[nodiscard]] StateDict save() const override { return save_states(current_, snapshot_); }

  void load(ModelState state, const StateDict& saved) override {
    std::tie(current_, snapshot_) = load_states(std::move(state), saved);
  }

  double value_at(ModelState& state, Rows& rows) override {
    ObjectiveValue found;
    return evaluate_at(state, rows, {}, found).value;
  }

 private:
  // S is far wider than μ's curvature would make it, so each takes a step of its own. A q that is
  // still the prior takes both from the curvature, as it would under the ELBO.
  void predictive_step(Index latent, double gamma) {
    constexpr double share_per_step = 0.5;
    WhitenedGaussian& q = current_.model.q[latent];
    const bool is_prior = q.mean.isZero(0);
    Matrix factor = factor_after_bounded_step(*q.factor, at_current_.gram[latent], gamma,
                                              share_per_step * std::min(gamma, 0.2), cores_);
    current_.natural[latent].ascend(q, p(latent), at_current_.curvature, {gamma}, cores_,
                                    std::move(spare_[latent]));
    if (!is_prior) q.factor = std::move(factor);
  }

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
