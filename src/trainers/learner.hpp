#pragma once

#include <optional>

#include "data/batches.hpp"
#include "job/step_status.hpp"
#include "objectives/objective.hpp"
#include "options/options.hpp"

namespace shardgp {

/// An optimiser at work on an `Objective`.
class Learner {
 public:
  Learner() = default;
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  /// One step. Collective. If it throws `Stopped`, taking the step later gives the same result.
  virtual void advance() = 0;
  [[nodiscard]] virtual StepStatus status() const = 0;
  [[nodiscard]] virtual const ModelState& point() const = 0;

  /// All of its state but the point.
  [[nodiscard]] virtual StateDict save() const = 0;
  virtual void restore(ModelState point, const StateDict& state) = 0;
};

/// What a learner works with.
struct Lesson {
  const TrainOptions& options;
  Objective& objective;
  Batches& batches;
  Team& team;
  Notify notice;
  Vector mask;  ///< 1 for each element of θ that may move
  Slice inducing;
  Index rows;
  /// Empty unless the likelihood is Gaussian: its noise variance at a point.
  std::function<double(const ModelState&)> noise;
  Index inner_latents = 0;  ///< how many of the point's q, from the first on, are of inner layers
};

/// Adam on θ and natural gradients (or Adam) on q, a batch a step.
std::unique_ptr<Learner> make_minibatch_learner(Lesson lesson, ModelState start);

/// L-BFGS on θ, over all rows.
std::unique_ptr<Learner> make_lbfgs_learner(Lesson lesson, ModelState start);

/// Keeps the jitter from falling back to where a factorisation has failed, and says so once.
struct JitterFloor {
  double floor = 1e-12;
  bool was_raised = false;

  void observe(double before, double after, const Notify& notice) {
    if (after <= before) return;
    if (!was_raised) {
      notice(fmt::format("A Cholesky factorisation failed, so the jitter rose to {:.2g}.", after));
    }
    *this = {after, true};
  }
  [[nodiscard]] bool allows_fall_from(double jitter) const { return jitter > 9 * floor; }

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("floor", self.floor);
    field("was_raised", self.was_raised);
  }
};

}  // namespace shardgp
