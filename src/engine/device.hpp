#pragma once

#include "engine/engine.hpp"
#include "model/fitted_gp.hpp"
#include "objectives/bounds.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// What an engine is asked to compute.
struct EngineRequest {
  std::string objective;  ///< `elbo`, `collapsed`, `exact`, or a name that a new method defines.
  const Gp& gp;           ///< A device can get the structure of its kernels from `describe`.
  TargetColumns columns;
  const Context& context;
  /// Builds the CPU objective, which is the reference implementation for all engines.
  std::function<std::unique_ptr<Objective>()> make_objective;
};

/// The sizes that determine how much of a device's own memory a model needs.
struct DeviceLoad {
  Index inducing = 0;
  Index latents = 0;  ///< of each target
  Index targets = 0;
  bool trains = false;
  bool uses_adam = false;  ///< for q
};

using PredictorMaker = std::function<std::unique_ptr<Predictor>()>;

/// A kind of hardware, which makes engines and predictors.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;

  /// Returns the name of a part of the request that this device cannot compute, such as "the
  /// periodic kernel", or nothing if it can compute all of it.
  [[nodiscard]] virtual std::optional<std::string> unsupported_part(
      const EngineRequest& request) const = 0;

  /// Throws if the device has memory of its own, and too little of it.
  virtual void require_room(const DeviceLoad& /*load*/) const {}

  /// Makes an engine for the request, or throws if part of it is unsupported. Collective.
  [[nodiscard]] std::unique_ptr<Engine> open(const EngineRequest& request, ModelState start) const;

  /// Computes the bounds on the log marginal likelihood in one pass over all rows, whose total
  /// weight is `count`. Collective.
  [[nodiscard]] virtual Bounds bounds(const EngineRequest& request, const ModelState& state,
                                      Rows& rows, double count) const = 0;

  /// Makes a predictor of `fitted`. It may keep `on_cpu`, which makes the method's own.
  [[nodiscard]] virtual std::unique_ptr<Predictor> make_predictor(const FittedGp& /*fitted*/,
                                                                  PredictorMaker on_cpu) const {
    return on_cpu();
  }

  /// Returns how many rows each thread works on at a time. It is used to estimate memory use.
  [[nodiscard]] virtual Index rows_at_a_time() const = 0;

 private:
  [[nodiscard]] virtual std::unique_ptr<Engine> make_engine(const EngineRequest& request,
                                                            ModelState start) const = 0;
};

const Device& cpu_device();

}  // namespace shardgp
