#include <algorithm>
#include <cmath>

#include "optim/lbfgs.hpp"
#include "trainers/learner.hpp"

namespace shardgp {
namespace {

constexpr Index window = 20;          // steps over which progress is judged
constexpr Index most_steps = 3000;    // unless the user sets the number
constexpr double longest_stride = 3;  // of any element of θ in one step

struct Search {
  Index step = 0;
  double value = 0;
  Vector gradient;  // empty before the first evaluation
  double window_start = 0;
  bool levelled_off = false;
  bool stalled = false;  // no step rises at all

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

struct State {
  ModelState point;
  Search search;
  Lbfgs memory;
  JitterFloor jitter;
};

class LbfgsLearner final : public Learner {
 public:
  LbfgsLearner(Lesson lesson, ModelState start) : lesson_(std::move(lesson)) {
    state_.point = std::move(start);
  }

  // It works on a copy, so that a stop leaves the state at the end of a whole step.
  void advance() override {
    passes_ = 0;
    State next = state_;
    Search& search = next.search;
    if (search.step == 0) begin(next);
    if (!climb(next) && next.memory.moves.size() > 0) {
      next.memory = {};
      climb(next);
    }
    if (++search.step % window == 0 || search.stalled) {
      const bool lowered = lower_jitter(next);
      search.stalled = search.stalled && !lowered;
      search.levelled_off = !lowered && search.value - search.window_start < tolerance();
      search.window_start = search.value;
    }
    state_ = std::move(next);
  }

  [[nodiscard]] StepStatus status() const override {
    const Search& search = state_.search;
    const auto steps = lesson_.options.steps;
    const bool finished = search.stalled || search.step >= steps.value_or(most_steps) ||
                          (search.levelled_off && !steps);
    return {search.step, search.value, passes_ * lesson_.rows,
            finished,    steps,        (search.step / window + 1) * window};
  }
  [[nodiscard]] const ModelState& point() const override { return state_.point; }

  [[nodiscard]] StateDict save() const override {
    StateDict entries = save_fields(state_.search);
    entries.nest("memory", save_fields(state_.memory));
    entries.nest("jitter", save_fields(state_.jitter));
    return entries;
  }

  void restore(ModelState point, const StateDict& state) override {
    state_ = {std::move(point), load_fields<Search>(state),
              load_fields<Lbfgs>(state.part("memory")),
              load_fields<JitterFloor>(state.part("jitter"))};
  }

 private:
  // The least gain over a window that is worth going on for, in nats. Small tables are cheap, so
  // they are polished further: 2e-6 nats a row for 200 rows, and 2e-4 from 20,000 rows on.
  [[nodiscard]] double tolerance() const {
    const auto n = static_cast<double>(lesson_.rows);
    return n * std::clamp(1e-8 * n, 1e-6, 2e-4);
  }

  void evaluate(ModelState& point) {
    if (lesson_.team.stopping()) throw Stopped();
    ++passes_;
    lesson_.objective.evaluate(point, lesson_.batches.at(0), {0, Derivatives::all}, found_);
    lesson_.team.share({&point.jitter, 1});  // a factorisation may fail on some ranks alone
    if (std::isfinite(found_.value)) found_.gradient.array() *= lesson_.mask.array();
    if (!found_.gradient.allFinite()) found_.value = NAN;
  }

  void take(State& state, ModelState point, const ObjectiveValue& found) const {
    state.jitter.observe(state.point.jitter, point.jitter, lesson_.notice);
    state.point = std::move(point);
    state.search.value = found.value;
    state.search.gradient = found.gradient;
  }

  void begin(State& state) {
    ModelState point = state.point;
    evaluate(point);
    if (!std::isfinite(found_.value)) {
      fail(Fault::data,
           "the objective is not finite at the start; check the starting values in --kernel and "
           "--likelihood, and look for extreme values in the data");
    }
    take(state, std::move(point), found_);
    state.search.window_start = found_.value;
  }

  bool climb(State& state) {
    Search& search = state.search;
    const Vector direction = state.memory.direction(search.gradient);
    const double slope = direction.dot(search.gradient);
    ModelState trial;
    ModelState best;
    ObjectiveValue at_best;
    const auto probe = [&](double length) -> Probe {
      trial = state.point;
      trial.theta += length * direction;
      evaluate(trial);
      return {length, found_.value,
              std::isfinite(found_.value) ? direction.dot(found_.gradient) : NAN};
    };
    const auto keep = [&] {
      std::swap(best, trial);
      at_best = found_;
    };
    search.stalled = !(slope > 1e-14 * std::abs(search.value)) ||
                     !line_search({0, search.value, slope}, 1,
                                  longest_stride / direction.cwiseAbs().maxCoeff(), probe, keep);
    if (search.stalled) return false;
    state.memory.remember(best.theta - state.point.theta, search.gradient - at_best.gradient);
    take(state, std::move(best), at_best);
    return true;
  }

  // The jitter limits the fit if a tenth of it raises the objective.
  bool lower_jitter(State& state) {
    if (lesson_.options.jitter || !state.jitter.allows_fall_from(state.point.jitter)) return false;
    ModelState trial = state.point;
    const double lower = trial.jitter /= 10;
    evaluate(trial);
    if (trial.jitter != lower || !(found_.value > state.search.value + tolerance() / 100))
      return false;
    take(state, std::move(trial), found_);
    return true;
  }

  Lesson lesson_;
  State state_;
  ObjectiveValue found_;
  Index passes_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_lbfgs_learner(Lesson lesson, ModelState start) {
  return std::make_unique<LbfgsLearner>(std::move(lesson), std::move(start));
}

}  // namespace shardgp
