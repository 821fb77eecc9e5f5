#pragma once

#include <functional>
#include <optional>
#include "core/rows.hpp"
#include "model/state.hpp"
#include "objectives/request.hpp"

namespace shardgp {

/// The result of an evaluation. The derivatives with respect to q stay inside the engine.
struct Evaluated {
  double value = 0;  ///< The objective in the model's units, or NaN if it cannot be computed.
  Vector gradient;   ///< The gradient with respect to θ, if it was requested.
  std::optional<double> raised_jitter;  ///< The new jitter, if a factorisation needed more.
};

/// Does all the m² and m³ work of training one target, and owns every m × m matrix: L⁻¹, q, Λ, G,
/// and a snapshot for undoing a step. During a step only θ, its gradient and scalars cross this
/// interface, so an engine may keep its matrices on another device.
///
/// Evaluations are collective, and give all ranks the same value. An evaluation that throws
/// `Stopped` leaves θ and the jitter as they were.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  [[nodiscard]] virtual const Vector& theta() const = 0;
  virtual void set_theta(const Vector& theta) = 0;
  [[nodiscard]] virtual double jitter() const = 0;
  virtual void set_jitter(double jitter) = 0;
  /// The number of latent functions, in all layers together.
  [[nodiscard]] virtual Index latents() const = 0;

  /// Evaluates the objective at the current state. A collapsed objective first sets q to its
  /// optimum.
  virtual Evaluated evaluate(Rows& rows, EvaluationRequest request) = 0;

  /// These two methods update one latent function's q, using the derivatives from the last
  /// evaluation. A natural-gradient step moves μ by at most `reach` prior standard deviations.
  /// Both are collective, and leave q as it was if they throw `Stopped`.
  virtual void natural_step(Index latent, double gamma, double reach) = 0;
  virtual void adam_step(Index latent, double learning_rate) = 0;

  /// Saves a copy of θ, the jitter, q and the state of q's optimisers. Until the first call, the
  /// snapshot is the initial state.
  virtual void take_snapshot() = 0;
  /// Returns the objective at the snapshot, with the Monte Carlo draws of `step`. The current state
  /// and its derivatives are left alone.
  virtual double snapshot_value(Rows& rows, Index step) = 0;
  virtual void restore_snapshot() = 0;

  /// Frees the derivatives, and whatever else the next evaluation can make again.
  virtual void release_memory() = 0;

  // The methods below transfer whole matrices. They are for checkpoints, validation and the end of
  // a run.

  /// Returns the current state in host memory. It is valid until any other method is called.
  [[nodiscard]] virtual const ModelState& export_state() const = 0;
  /// Returns a function that gives the current state at any later time. Nothing is transferred
  /// until it is called.
  [[nodiscard]] virtual std::function<ModelState()> pin_state() const {
    return [state = export_state()] { return state; };
  }
  /// Returns the snapshot and the state of q's optimisers, in a form that every engine can `load`.
  [[nodiscard]] virtual StateDict save() const = 0;
  virtual void load(ModelState state, const StateDict& saved) = 0;
  /// Returns the objective at another `state`, whose jitter and q may change as in `evaluate`.
  virtual double value_at(ModelState& state, Rows& rows) = 0;
};

}  // namespace shardgp
