#include <algorithm>
#include <cmath>

#include "optim/lbfgs.hpp"
#include "trainers/jitter_floor.hpp"
#include "trainers/trainers.hpp"

namespace shardgp {
namespace {

constexpr Index window = 20;          // the number of steps over which convergence is judged
constexpr Index most_steps = 3000;    // the limit unless --steps is given
constexpr double longest_stride = 3;  // the largest change of any element of θ in one step

struct Search {
  Index step = 0;
  double value = 0;  // the objective minus the penalty of the priors
  Vector gradient;   // empty before the first evaluation
  double window_start = 0;
  bool levelled_off = false;
  bool stalled = false;  // the line search found no step that raises the objective

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("step", self.step);
    field("value", self.value);
    field("gradient", self.gradient);
    field("window_start", self.window_start);
    field("levelled_off", self.levelled_off);
    field("stalled", self.stalled);
  }
};

// Everything that a step changes, apart from q, which follows from θ and the jitter.
struct Iterate {
  Vector theta;
  double jitter = 0;
  Search search = {};
  Lbfgs memory = {};
  JitterFloor jitter_floor = {};
};

// The objective and its gradient at one θ. The evaluation may have raised the jitter.
struct TrialStep {
  Vector theta;
  double jitter = 0;
  double value = 0;
  Vector gradient;
};

// The engine's snapshot always holds the best point that the current step has evaluated so far.
class LbfgsTrainer final : public Trainer {
 public:
  explicit LbfgsTrainer(TrainerSetup setup)
      : setup_(std::move(setup)),
        engine_(setup_.engine),
        pinned_(engine_.pin_state()),
        current_{engine_.theta(), engine_.jitter()} {}

  // The step works on a copy of the iterate, so that an interruption leaves the state as it was
  // after the last complete step.
  void step() override {
    passes_ = 0;
    has_moved_ = false;
    Iterate next = current_;
    Search& search = next.search;
    if (search.step == 0) begin(next);
    if (!search_line(next) && next.memory.moves.size() > 0) {
      next.memory = {};
      search_line(next);
    }
    if (++search.step % window == 0 || search.stalled) {
      const bool lowered = lower_jitter(next);
      search.stalled = search.stalled && !lowered;
      search.levelled_off = !lowered && search.value - search.window_start < tolerance();
      search.window_start = search.value;
    }
    current_ = std::move(next);
    if (!has_moved_) return;
    engine_.restore_snapshot();
    state_ = {};
    pinned_ = engine_.pin_state();
  }

  [[nodiscard]] StepStatus status() const override {
    const Search& search = current_.search;
    const auto steps = setup_.options.steps;
    const bool finished = search.stalled || search.step >= steps.value_or(most_steps) ||
                          (search.levelled_off && !steps);
    return {
        .step = search.step,
        .value = search.value + (search.step > 0 ? setup_.prior.penalty(current_.theta) : 0),
        .rows = passes_ * setup_.rows,
        .finished = finished,
        .last_step = steps,
        .earliest_end = (search.step / window + 1) * window,
        .converged = search.stalled || search.levelled_off ? std::optional(true) : std::nullopt};
  }

  [[nodiscard]] const ModelState& state() const override {
    if (pinned_) state_ = std::exchange(pinned_, nullptr)();
    return state_;
  }

  [[nodiscard]] StateDict save() const override {
    StateDict entries = save_fields(current_.search);
    entries.nest("memory", save_fields(current_.memory));
    entries.nest("jitter", save_fields(current_.jitter_floor));
    return entries;
  }

  void restore(ModelState state, const StateDict& saved) override {
    pinned_ = nullptr;
    state_ = std::move(state);
    current_ = {state_.theta, state_.jitter, load_fields<Search>(saved),
                load_fields<Lbfgs>(saved.part("memory")),
                load_fields<JitterFloor>(saved.part("jitter"))};
  }

 private:
  // Returns the smallest gain over a window, in nats, for which training continues. Small tables
  // are cheap, so their tolerance is tighter: 2e-6 nats per row for 200 rows, and 2e-4 from 20,000
  // rows on.
  [[nodiscard]] double tolerance() const {
    const auto n = static_cast<double>(setup_.rows);
    return setup_.total_weight() * std::clamp(1e-8 * n, 1e-6, 2e-4);
  }

  TrialStep evaluate(Vector theta, double jitter) {
    if (setup_.team.stopping()) throw Stopped();
    ++passes_;
    engine_.set_theta(theta);
    engine_.set_jitter(jitter);
    Evaluated found = engine_.evaluate(setup_.batches.at(0), {0, Derivatives::all});
    jitter = engine_.jitter();
    setup_.team.share({&jitter, 1});  // a factorisation may fail on only some of the ranks
    engine_.set_jitter(jitter);
    if (std::isfinite(found.value)) {
      found.value -= setup_.prior.penalty(theta, &found.gradient);
      found.gradient.array() *= setup_.mask.array();
      share_hyperparameter_terms(found);
    }
    if (!found.gradient.allFinite()) found.value = NAN;
    return {std::move(theta), jitter, found.value, std::move(found.gradient)};
  }

  // The line search branches on the value and the gradient, and processors may round the penalty
  // differently. So all ranks take the numbers of rank 0.
  void share_hyperparameter_terms(Evaluated& found) const {
    const Index count = setup_.inducing.offset;
    Vector numbers(count + 1);
    numbers << found.gradient.head(count), found.value;
    setup_.team.share(elements(numbers));
    found.gradient.head(count) = numbers.head(count);
    found.value = numbers[count];
  }

  // Accepts `trial`, which must be the point in the engine's snapshot.
  void move_to(TrialStep trial, Iterate& next) {
    if (trial.jitter > next.jitter) next.jitter_floor.rose_to(trial.jitter, setup_.notice);
    next.theta = std::move(trial.theta);
    next.jitter = trial.jitter;
    next.search.value = trial.value;
    next.search.gradient = std::move(trial.gradient);
    has_moved_ = true;
  }

  void begin(Iterate& next) {
    TrialStep start = evaluate(next.theta, next.jitter);
    if (!std::isfinite(start.value)) {
      fail(Fault::data,
           "the objective is not finite at the start; check the starting values in --kernel and "
           "--likelihood, and look for extreme values in the data");
    }
    engine_.take_snapshot();
    next.search.window_start = start.value;
    move_to(std::move(start), next);
  }

  // Returns false if no step along the L-BFGS direction raises the objective.
  bool search_line(Iterate& next) {
    Search& search = next.search;
    const Vector direction = next.memory.direction(search.gradient);
    const double slope = direction.dot(search.gradient);
    TrialStep trial;
    TrialStep best;
    const auto probe = [&](double length) -> Probe {
      trial = evaluate(next.theta + length * direction, next.jitter);
      return {length, trial.value,
              std::isfinite(trial.value) ? direction.dot(trial.gradient) : NAN};
    };
    const auto keep = [&] {
      engine_.take_snapshot();
      best = trial;
    };
    search.stalled = !(slope > 1e-14 * std::abs(search.value)) ||
                     !line_search({0, search.value, slope}, 1,
                                  longest_stride / direction.cwiseAbs().maxCoeff(), probe, keep);
    if (search.stalled) return false;
    next.memory.remember(best.theta - next.theta, search.gradient - best.gradient);
    move_to(std::move(best), next);
    return true;
  }

  // Divides the jitter by ten if that raises the objective, and returns whether it did so.
  bool lower_jitter(Iterate& next) {
    if (!setup_.may_lower_jitter || !next.jitter_floor.allows_fall_from(next.jitter)) return false;
    const double lower = next.jitter / 10;
    TrialStep trial = evaluate(next.theta, lower);
    if (trial.jitter != lower || !(trial.value > next.search.value + tolerance() / 100))
      return false;
    engine_.take_snapshot();
    move_to(std::move(trial), next);
    return true;
  }

  TrainerSetup setup_;
  Engine& engine_;
  // The state after the last complete step. It stays with the engine until it is asked for.
  mutable std::function<ModelState()> pinned_;
  mutable ModelState state_;
  Iterate current_;
  Index passes_ = 0;  // passes over the rows in this step
  bool has_moved_ = false;
};

}  // namespace

std::unique_ptr<Trainer> make_lbfgs_trainer(TrainerSetup setup) {
  return std::make_unique<LbfgsTrainer>(std::move(setup));
}

}  // namespace shardgp
