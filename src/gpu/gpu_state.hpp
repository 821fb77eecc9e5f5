#pragma once

#include "engine/variational_state.hpp"
#include "gpu/algebra.hpp"

namespace shardgp::gpu {

/// One latent function's q, with the state of its optimisers. The matrices never change once they
/// are here: a step makes new ones. So a copy is a snapshot, and costs no device memory.
struct GpuLatent {
  Vector mean;                           ///< μ, which stays on the host
  DeviceMatrix factor;                   ///< T
  DeviceMatrix precision = {};           ///< Λ; empty before the first natural step
  DeviceMatrix first = {}, second = {};  ///< Adam's moments; empty before its first step
  Index adam_steps = 0;

  /// Returns KL(q ‖ N(0, I)).
  [[nodiscard]] double divergence(const Algebra& algebra) const;

  // These are the counterparts of `set_optimal`, `NaturalGradient::ascend` and `ascend_by_adam`.

  [[nodiscard]] bool set_optimal(const Algebra& algebra, const Vector& p, DeviceView gram);
  void natural_step(const Algebra& algebra, const Vector& p, DeviceView gram, NaturalStep step);
  void adam_step(const Algebra& algebra, const Vector& p, DeviceView gram, double rate);
};

/// The counterpart of `VariationalState`, for a model of one layer.
struct GpuState {
  Vector theta;
  double jitter = 0;
  std::vector<GpuLatent> q;

  GpuState(const Algebra& algebra, const VariationalState& host);

  [[nodiscard]] ModelState model(const Algebra& algebra) const;
  [[nodiscard]] VariationalState download(const Algebra& algebra) const;
};

}  // namespace shardgp::gpu
