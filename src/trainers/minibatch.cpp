#include <algorithm>
#include <cmath>

#include "linalg/simd.hpp"
#include "optim/variational.hpp"
#include "trainers/learner.hpp"
#include "trainers/schedule.hpp"

namespace shardgp {
namespace {

constexpr double default_learning_rate = 0.04;
constexpr double inducing_pace = 0.5;  // Z moves under q, which then has to catch up
constexpr double default_natural_step = 0.1;
// For a likelihood that is not Gaussian a natural step is a Newton step, and can overshoot.
constexpr double longest_move = 2;
// A fall of this many nats a row is checked against the point before.
constexpr double alarming_fall = 5;
// What float32 may cost: nats a row, and a share of the gradient's length.
constexpr double tolerable_error = 1e-3;
constexpr double tolerable_gradient_error = 0.02;
constexpr double harmless_jitter = 1e-3;  // as a share of the noise variance

// What an undo takes back.
struct Climb {
  ModelState point;
  Adam theta_adam;
  std::vector<NaturalGradient> natural;
  std::vector<Adam> q_adam;

  explicit Climb(ModelState start)
      : point(std::move(start)), natural(point.q.size()), q_adam(point.q.size()) {}

  Climb(ModelState at, const StateDict& saved) : Climb(std::move(at)) {
    theta_adam = load_fields<Adam>(saved.part("theta_adam"));
    for (std::size_t k = 0; k < natural.size(); ++k) {
      natural[k] = load_fields<NaturalGradient>(saved.part(fmt::format("natural/{}", k)));
      q_adam[k] = load_fields<Adam>(saved.part(fmt::format("q_adam/{}", k)));
    }
  }

  [[nodiscard]] StateDict save_optimisers() const {
    StateDict entries;
    entries.nest("theta_adam", save_fields(theta_adam));
    for (std::size_t k = 0; k < natural.size(); ++k) {
      entries.nest(fmt::format("natural/{}", k), save_fields(natural[k]));
      entries.nest(fmt::format("q_adam/{}", k), save_fields(q_adam[k]));
    }
    return entries;
  }
};

struct Counters {
  Index step = 0;
  double value = 0;
  double damping = 1;  // halved by each undo, and slowly restored
  Index undone = 0;
  bool single = false;  // products are in float32

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("step", self.step);
    field("value", self.value);
    field("damping", self.damping);
    field("undone", self.undone);
    field("single", self.single);
  }
};

class MinibatchLearner final : public Learner {
 public:
  MinibatchLearner(Lesson lesson, ModelState start)
      : lesson_(std::move(lesson)),
        options_(lesson_.options),
        now_(std::move(start)),
        before_(now_) {
    at_.single = options_.mixed_precision;
  }

  void advance() override {
    const simd::FlushSubnormals flush;
    Rows& batch = lesson_.batches.at(at_.step);
    const Derivatives derivatives = moves_theta() ? Derivatives::all : Derivatives::of_q;
    evaluate(now_.point, batch, derivatives, found_);
    if (at_.single && (is_due_for_audit(derivatives) || !std::isfinite(found_.value)))
      audit_precision(batch, derivatives);
    if (is_far_below(found_.value, at_.step == 0 ? found_.value : at_.value))
      undo_if_worse(batch, derivatives);

    before_ = now_;
    if (derivatives == Derivatives::all) move_theta();
    move_q();
    lower_jitter();

    if (options_.steps) {
      schedule_.skip();
    } else {
      schedule_.observe(at_.step, found_.value / static_cast<double>(lesson_.rows));
    }
    at_.damping = std::min(1.0, 1.02 * at_.damping);
    at_.value = found_.value;
    ++at_.step;
  }

  [[nodiscard]] StepStatus status() const override {
    const auto last = schedule_.last_step(options_.steps);
    return {at_.step,
            at_.value,
            lesson_.batches.sampler().batch_size(at_.step - 1),
            last && at_.step >= *last,
            last,
            schedule_.earliest_end(at_.step),
            is_noisy()};
  }
  [[nodiscard]] const ModelState& point() const override { return now_.point; }

  [[nodiscard]] StateDict save() const override {
    StateDict entries = save_fields(at_);
    entries.nest("schedule", save_fields(schedule_));
    entries.nest("jitter", save_fields(jitter_));
    entries.nest("now", now_.save_optimisers());
    entries.nest("before", before_.save_optimisers());
    entries.nest("before/point", before_.point.save());
    return entries;
  }

  void restore(ModelState point, const StateDict& state) override {
    at_ = load_fields<Counters>(state);
    schedule_ = load_fields<Schedule>(state.part("schedule"));
    jitter_ = load_fields<JitterFloor>(state.part("jitter"));
    now_ = Climb(std::move(point), state.part("now"));
    before_ = Climb(ModelState::load(state.part("before/point")), state.part("before"));
  }

 private:
  [[nodiscard]] bool is_noisy() const {
    return !lesson_.batches.sampler().takes_all() || lesson_.inner_latents > 0;
  }

  // The first natural step takes q far from the prior, so θ's gradient before it would mislead.
  [[nodiscard]] bool moves_theta() const {
    if (lesson_.mask.isZero() || (options_.natural && at_.step == 0)) return false;
    return (at_.step + 1) % options_.hyper_every.value_or(1) == 0;
  }

  // The first step with a gradient, and then about every hundredth.
  [[nodiscard]] bool is_due_for_audit(Derivatives derivatives) const {
    const Index every = derivatives == Derivatives::all ? options_.hyper_every.value_or(1) : 1;
    return (at_.step <= every || (at_.step + 1) % 100 < every) &&
           (derivatives == Derivatives::all || lesson_.mask.isZero());
  }

  // Rounding errors grow with the condition number of Kmm. Rather than bound them, measure them:
  // the same batch in float64 must give nearly the same objective and gradient.
  void audit_precision(Rows& batch, Derivatives derivatives) {
    evaluate(now_.point, batch, derivatives, other_, true);
    std::swap(found_, other_);
    double excess = std::abs(found_.value - other_.value) /
                    (tolerable_error * static_cast<double>(lesson_.rows));
    if (derivatives == Derivatives::all && std::isfinite(excess)) {
      const double error = (found_.gradient - other_.gradient).cwiseProduct(lesson_.mask).norm();
      excess = std::max(excess, error / (tolerable_gradient_error *
                                         found_.gradient.cwiseProduct(lesson_.mask).norm()));
    }
    lesson_.team.share({&excess, 1});
    if (excess <= 1 || !std::isfinite(found_.value)) return;
    at_.single = false;
    lesson_.notice(
        fmt::format("From step {} on the precision is double: float32 is too coarse for this "
                    "model's conditioning.",
                    at_.step + 1));
  }

  void evaluate(ModelState& point, Rows& batch, Derivatives derivatives, ObjectiveValue& out,
                bool in_double = false) {
    const auto precision = at_.single && !in_double ? Precision::float32 : Precision::float64;
    const double jitter = point.jitter;
    try {
      lesson_.objective.evaluate(point, batch, {at_.step, derivatives, precision}, out);
    } catch (const Stopped&) {
      point.jitter = jitter;
      throw;
    }
    if (std::isfinite(out.value)) jitter_.observe(jitter, point.jitter, lesson_.notice);
  }

  [[nodiscard]] bool is_far_below(double value, double reference) const {
    return !std::isfinite(value) ||
           value < reference - alarming_fall * static_cast<double>(lesson_.rows);
  }

  // The fall may be the batch's doing. The point before, on the same batch, settles that.
  void undo_if_worse(Rows& batch, Derivatives derivatives) {
    evaluate(before_.point, batch, derivatives, other_);
    if (!is_far_below(found_.value, other_.value)) return;
    if (!std::isfinite(other_.value) || at_.damping < 1e-12) {
      fail(Fault::data,
           "the objective is not finite at step {}, however small the step; check the starting "
           "values in --kernel and --likelihood, and look for extreme values in the data",
           at_.step + 1);
    }
    if (at_.undone++ == 0) {
      lesson_.notice(
          fmt::format("Step {} went wrong. Such steps are undone and retried smaller.", at_.step));
    }
    now_ = before_;
    std::swap(found_, other_);
    at_.damping /= 2;
  }

  [[nodiscard]] double pace() const {
    return at_.damping * schedule_.factor(at_.step, options_.steps);
  }
  [[nodiscard]] double adam_rate() const {
    return pace() * options_.learning_rate.value_or(default_learning_rate);
  }

  [[nodiscard]] double natural_step() const {
    if (options_.natural_step || !lesson_.noise) {
      return pace() * options_.natural_step.value_or(default_natural_step);
    }
    if (!is_noisy()) return 1;
    // At first, the plain mean of the batches so far.
    return std::max(pace() * default_natural_step, 1 / static_cast<double>(at_.step + 1));
  }

  void move_theta() {
    move_.setZero(found_.gradient.size());
    // θ comes to rest before q does, so that q ends up fitted to the final θ.
    const double rate =
        adam_rate() * (options_.natural ? schedule_.factor(at_.step, options_.steps) : 1);
    now_.theta_adam.ascend(elements(move_), elements(found_.gradient), rate);
    lesson_.inducing.of(move_) *= inducing_pace;
    now_.point.theta += move_.cwiseProduct(lesson_.mask);
  }

  void move_q() {
    for (Index k = 0; k < std::ssize(now_.point.q); ++k) {
      const ConstView p = columns(view(found_.p), k, 1);
      if (options_.natural && k >= lesson_.inner_latents) {
        now_.natural[k].ascend(now_.point.q[k], p, found_.gram[k], natural_step(),
                               lesson_.noise ? INFINITY : longest_move);
      } else if (!options_.natural || at_.step > 0) {  // like θ, inner layers wait for the last
        ascend_by_adam(now_.q_adam[k], now_.point.q[k], p, found_.gram[k], adam_rate());
      }
    }
  }

  // Jitter acts like extra noise. Near the end it stays, so that q has time to follow.
  void lower_jitter() {
    double& jitter = now_.point.jitter;
    if (options_.jitter || !lesson_.noise || (at_.step + 1) % 50 != 0 || pace() < 0.5) return;
    if (jitter_.allows_fall_from(jitter) && jitter > harmless_jitter * lesson_.noise(now_.point))
      jitter /= 10;
  }

  Lesson lesson_;
  const TrainOptions& options_;
  Climb now_;
  Climb before_;
  Counters at_;
  Schedule schedule_;
  JitterFloor jitter_;
  Vector move_;
  ObjectiveValue found_;
  ObjectiveValue other_;
};

}  // namespace

std::unique_ptr<Learner> make_minibatch_learner(Lesson lesson, ModelState start) {
  return std::make_unique<MinibatchLearner>(std::move(lesson), std::move(start));
}

}  // namespace shardgp
