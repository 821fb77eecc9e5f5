#pragma once

#include "engine/device.hpp"
#include "gpu/gpu_pass.hpp"

namespace shardgp::gpu {

/// The counterpart of `ObjectiveValue`.
struct GpuValue {
  double value = 0;
  Vector gradient = {};
  Matrix p = {};
  std::vector<DeviceMatrix> gram = {};
};

/// The ELBO or a collapsed objective, as `make_svgp` and `make_collapsed` define them.
class GpuObjective {
 public:
  GpuObjective(const Algebra& algebra, const EngineRequest& request);

  [[nodiscard]] bool is_collapsed() const { return is_collapsed_; }

  /// Evaluates the objective as `Objective::evaluate` does. Collective.
  GpuValue evaluate(GpuState& at, Rows& rows, EvaluationRequest request);
  /// Computes the bounds as `marginal_likelihood_bounds` does. Collective.
  Bounds bounds(const ModelState& state, Rows& rows, double count);

  void release_memory() { pass_.release_memory(); }

 private:
  GpuValue evaluate_elbo(GpuState& at, Rows& rows, EvaluationRequest request);
  GpuValue evaluate_collapsed(GpuState& at, Rows& rows, EvaluationRequest request);
  double variance_term(const GpuLatent& q, DeviceView gram);

  Algebra algebra_;
  const Gp& gp_;
  Team& team_;
  bool is_collapsed_;
  GpuPass pass_;
};

}  // namespace shardgp::gpu
