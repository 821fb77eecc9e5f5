#pragma once

#include "engine/engine.hpp"
#include "objectives/bounds.hpp"

namespace shardgp {

/// What an engine is asked to compute.
struct EngineRequest {
  std::string objective;  ///< `elbo`, `collapsed`, `exact`, or a name that a new method brings.
  const Gp& gp;           ///< Its kernels give their plain form with `describe`.
  TargetColumns columns;
  const Context& context;
  /// Builds the objective for host memory. That is the reference for all engines.
  std::function<std::unique_ptr<Objective>()> make_objective;
};

/// A kind of hardware, which makes engines.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;

  /// Names the part of a request that this device cannot compute, such as "the periodic kernel".
  [[nodiscard]] virtual std::optional<std::string> unsupported_part(
      const EngineRequest& request) const = 0;

  /// Refuses a request with such a part. Collective.
  [[nodiscard]] std::unique_ptr<Engine> open(const EngineRequest& request, ModelState start) const;

  /// The bounds on the marginal likelihood, from one pass over all `count` rows. Collective.
  [[nodiscard]] virtual Bounds bounds(const EngineRequest& request, const ModelState& state,
                                      Rows& rows, Index count) const = 0;

  /// How many rows each thread works on at a time, for the estimate of memory.
  [[nodiscard]] virtual Index rows_at_a_time() const = 0;

 private:
  [[nodiscard]] virtual std::unique_ptr<Engine> make_engine(const EngineRequest& request,
                                                            ModelState start) const = 0;
};

const Device& cpu_device();

}  // namespace shardgp
