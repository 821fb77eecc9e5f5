#include <algorithm>
#include <cmath>

#include "linalg/simd.hpp"
#include "optim/adam.hpp"
#include "trainers/jitter_floor.hpp"
#include "trainers/schedule.hpp"
#include "trainers/trainers.hpp"

namespace shardgp {
namespace {

constexpr double default_learning_rate = 0.04;
// Z has a smaller learning rate, because q has to adapt again whenever Z moves.
constexpr double inducing_rate_factor = 0.5;
constexpr double usual_natural_step = 0.1;
// The limits on γ with large batches, where q's optimum has a closed form and where it has not.
constexpr double largest_conjugate_step = 0.8;
constexpr double largest_newton_step = 0.3;
// Batches of more than this many times the usual size allow no longer steps of θ, since noise is
// then no longer what limits them.
constexpr double most_haste = 4;
// The limit on how far the mean of q moves in one step if the likelihood is not Gaussian. A natural
// gradient step is then a Newton step, and can overshoot.
constexpr double longest_move = 2;
// If the objective falls by this many nats per row, the step is checked against the previous state.
constexpr double suspicious_drop = 5;
// The errors that float32 may cause: in the objective, in nats per row, and in the gradient, as a
// fraction of its norm.
constexpr double tolerable_error = 1e-3;
constexpr double tolerable_gradient_error = 0.02;
constexpr double harmless_jitter = 1e-3;  // as a share of the noise variance

struct Counters {
  Index step = 0;
  double value = 0;
  // scales the step sizes; it is halved by each undone step, and slowly recovers
  double damping = 1;
  Index undone = 0;
  bool in_float32 = false;  // whether matrix products are in float32

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("step", self.step);
    field("value", self.value);
    field("damping", self.damping);
    field("undone", self.undone);
    field("single", self.in_float32);
  }
};

class MinibatchTrainer final : public Trainer {
 public:
  explicit MinibatchTrainer(TrainerSetup setup)
      : setup_(std::move(setup)),
        options_(setup_.options),
        steps_(options_.steps ? options_.steps : setup_.usual_steps),
        engine_(setup_.engine) {
    counters_.in_float32 = options_.mixed_precision;
    schedule_.hasten(haste());
  }

  void step() override {
    const simd::FlushSubnormals flush;
    Rows& batch = setup_.batches.at(counters_.step);
    const Derivatives derivatives = moves_theta() ? Derivatives::all : Derivatives::of_q;
    do {
      found_ = noting_jitter(engine_.evaluate(batch, request(derivatives)));
      if (counters_.in_float32 && (is_due_for_audit(derivatives) || !std::isfinite(found_.value)))
        audit_precision(batch, derivatives);
    } while (is_far_below(found_.value, counters_.step == 0 ? found_.value : counters_.value) &&
             undo_if_worse(batch));

    engine_.take_snapshot();
    adam_at_snapshot_ = adam_;
    try {
      if (derivatives == Derivatives::all) move_theta();
      move_q();
    } catch (const Stopped&) {
      return_to_snapshot();
      throw;
    }
    lower_jitter();
    if (steps_) {
      schedule_.skip();
    } else {
      schedule_.observe(counters_.step, found_.value / setup_.total_weight());
    }
    counters_.damping = std::min(1.0, 1.02 * counters_.damping);
    counters_.value = found_.value;
    ++counters_.step;
  }

  [[nodiscard]] StepStatus status() const override {
    const auto last = schedule_.last_step(steps_);
    return {counters_.step,
            counters_.value,
            setup_.batches.sampler().batch_size(counters_.step - 1),
            last && counters_.step >= *last,
            last,
            schedule_.earliest_end(counters_.step),
            is_noisy(),
            has_converged()};
  }
  [[nodiscard]] const ModelState& state() const override { return engine_.export_state(); }

  [[nodiscard]] StateDict save() const override {
    StateDict entries = save_fields(counters_);
    entries.nest("schedule", save_fields(schedule_));
    entries.nest("jitter", save_fields(jitter_floor_));
    entries.nest("now/theta_adam", save_fields(adam_));
    entries.nest("before/theta_adam", save_fields(adam_at_snapshot_));
    entries.merge(engine_.save());
    return entries;
  }

  void restore(ModelState state, const StateDict& saved) override {
    counters_ = load_fields<Counters>(saved);
    schedule_ = load_fields<Schedule>(saved.part("schedule"));
    schedule_.hasten(haste());
    jitter_floor_ = load_fields<JitterFloor>(saved.part("jitter"));
    adam_ = load_fields<Adam>(saved.part("now/theta_adam"));
    adam_at_snapshot_ = load_fields<Adam>(saved.part("before/theta_adam"));
    engine_.load(std::move(state), saved);
  }

 private:
  [[nodiscard]] double haste() const { return std::min(setup_.abundance, most_haste); }

  [[nodiscard]] bool is_noisy() const {
    return !setup_.batches.sampler().takes_all() || setup_.inner_latents > 0;
  }

  // With a set number of steps, the objective levels off because the step sizes decay, whether or
  // not it is near its maximum. What still shows a run that was cut short is a hyperparameter whose
  // recent gradients are large and agree with each other.
  [[nodiscard]] std::optional<bool> has_converged() const {
    constexpr double steep = 0.1;  // nats per row, for a change of 1 in θ
    if (!steps_) return schedule_.has_levelled_off() ? std::optional(true) : std::nullopt;
    for (Index k = 0; k < std::min(setup_.inducing.offset, adam_.first.size()); ++k) {
      const double mean = std::abs(adam_.first[k]) * setup_.mask[k];
      if (mean > steep * setup_.total_weight() && mean * mean > adam_.second[k] / 2) return false;
    }
    return std::nullopt;
  }

  // Returns whether this step updates θ. The first natural gradient step takes q far from the
  // prior, so the gradient with respect to θ before that step would be misleading.
  [[nodiscard]] bool moves_theta() const {
    if (setup_.mask.isZero() || (options_.natural && counters_.step == 0)) return false;
    return (counters_.step + 1) % options_.hyper_every.value_or(1) == 0;
  }

  // The precision is checked on the first step that has a gradient, and then about every 100 steps.
  [[nodiscard]] bool is_due_for_audit(Derivatives derivatives) const {
    const Index every = derivatives == Derivatives::all ? options_.hyper_every.value_or(1) : 1;
    return (counters_.step <= every || (counters_.step + 1) % 100 < every) &&
           (derivatives == Derivatives::all || setup_.mask.isZero());
  }

  // Rounding errors grow with the condition number of Kmm. They are measured rather than bounded:
  // the same batch in float64 must give nearly the same objective and gradient, or training
  // switches to float64.
  void audit_precision(Rows& batch, Derivatives derivatives) {
    const Evaluated coarse = std::exchange(
        found_,
        noting_jitter(engine_.evaluate(batch, {counters_.step, derivatives, Precision::float64})));
    double excess =
        std::abs(found_.value - coarse.value) / (tolerable_error * setup_.total_weight());
    if (derivatives == Derivatives::all && std::isfinite(excess)) {
      const double error = (found_.gradient - coarse.gradient).cwiseProduct(setup_.mask).norm();
      excess = std::max(excess, error / (tolerable_gradient_error *
                                         found_.gradient.cwiseProduct(setup_.mask).norm()));
    }
    setup_.team.share({&excess, 1});
    if (excess <= 1 || !std::isfinite(found_.value)) return;
    counters_.in_float32 = false;
    setup_.notice(
        fmt::format("From step {} on the precision is double: float32 is too coarse for this "
                    "model's conditioning.",
                    counters_.step + 1));
  }

  [[nodiscard]] EvaluationRequest request(Derivatives derivatives) const {
    return {counters_.step, derivatives,
            counters_.in_float32 ? Precision::float32 : Precision::float64};
  }

  Evaluated noting_jitter(Evaluated found) {
    if (found.raised_jitter && std::isfinite(found.value))
      jitter_floor_.rose_to(*found.raised_jitter, setup_.notice);
    return found;
  }

  [[nodiscard]] bool is_far_below(double value, double reference) const {
    return !std::isfinite(value) || value < reference - suspicious_drop * setup_.total_weight();
  }

  // A fall in the objective may be due to the batch rather than the last step. So the previous
  // state is evaluated on the same batch, and the step is undone only if that state is far better.
  // Returns whether it was undone.
  bool undo_if_worse(Rows& batch) {
    const double before = engine_.snapshot_value(batch, counters_.step);
    if (!is_far_below(found_.value, before)) return false;
    if (!std::isfinite(before) || counters_.damping < 1e-12) {
      fail(Fault::data,
           "the objective is not finite at step {}, however small the step; check the starting "
           "values in --kernel and --likelihood, and look for extreme values in the data",
           counters_.step + 1);
    }
    if (counters_.undone++ == 0) {
      setup_.notice(
          fmt::format("Step {} made the objective much worse. Such steps are undone, and retried "
                      "with smaller step sizes.",
                      counters_.step));
    }
    return_to_snapshot();
    counters_.damping /= 2;
    return true;
  }

  void return_to_snapshot() {
    engine_.restore_snapshot();
    adam_ = adam_at_snapshot_;
  }

  [[nodiscard]] double rate_factor() const {
    return counters_.damping * schedule_.factor(counters_.step, steps_);
  }
  [[nodiscard]] double adam_rate() const {
    return rate_factor() * options_.learning_rate.value_or(default_learning_rate);
  }

  // q averages over about 1/γ batches, so γ grows in proportion to the batch.
  [[nodiscard]] double natural_step() const {
    const double gamma =
        std::min(usual_natural_step * setup_.abundance,
                 setup_.is_conjugate ? largest_conjugate_step : largest_newton_step);
    if (options_.natural_step || !setup_.noise)
      return rate_factor() * options_.natural_step.value_or(gamma);
    if (!is_noisy() && setup_.is_conjugate) return 1;
    // With γ = 1/step, the early steps average the batches so far with equal weights.
    return std::max(rate_factor() * gamma, 1 / static_cast<double>(counters_.step + 1));
  }

  void move_theta() {
    Vector move = Vector::Zero(found_.gradient.size());
    // θ's learning rate decays faster than q's step size, so that q ends up fitted to the final θ.
    const double rate =
        adam_rate() * (options_.natural ? schedule_.factor(counters_.step, steps_) : 1);
    setup_.prior.penalty(engine_.theta(), &found_.gradient);
    adam_.ascend(elements(move), elements(found_.gradient), rate);
    setup_.inducing.of(move) *= inducing_rate_factor;
    if (haste() > 1 && setup_.strides && !options_.learning_rate) {
      setup_.inducing.of(move).array() *=
          std::pow(haste(), 0.25) * setup_.strides(engine_.theta(), haste()).array();
    }
    engine_.set_theta(engine_.theta() + move.cwiseProduct(setup_.mask));
  }

  void move_q() {
    for (Index k = 0; k < engine_.latents(); ++k) {
      if (options_.natural && k >= setup_.inner_latents) {
        engine_.natural_step(k, natural_step(), setup_.noise ? INFINITY : longest_move);
      } else if (!options_.natural ||
                 counters_.step > 0) {  // like θ, inner layers skip the first step
        engine_.adam_step(k, adam_rate());
      }
    }
  }

  // Jitter acts like extra noise, so it is lowered when it is not negligible beside the noise
  // variance. Near the end of training it is left alone, so that q has time to adapt.
  void lower_jitter() {
    if (!setup_.may_lower_jitter || !setup_.noise || (counters_.step + 1) % 50 != 0 ||
        rate_factor() < 0.5)
      return;
    const double jitter = engine_.jitter();
    if (jitter_floor_.allows_fall_from(jitter) &&
        jitter > harmless_jitter * setup_.noise(engine_.theta()))
      engine_.set_jitter(jitter / 10);
  }

  TrainerSetup setup_;
  const OptimizerOptions& options_;
  std::optional<Index> steps_;
  Engine& engine_;
  Adam adam_;  // Adam's state for θ
  Adam adam_at_snapshot_;
  Counters counters_;
  Schedule schedule_;
  JitterFloor jitter_floor_;
  Evaluated found_;  // the objective and gradient on this step's batch
};

}  // namespace

std::unique_ptr<Trainer> make_minibatch_trainer(TrainerSetup setup) {
  return std::make_unique<MinibatchTrainer>(std::move(setup));
}

}  // namespace shardgp
