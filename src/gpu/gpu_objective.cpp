#include "gpu/gpu_objective.hpp"

namespace shardgp::gpu {

GpuObjective::GpuObjective(const Algebra& algebra, const EngineRequest& request)
    : algebra_(algebra),
      gp_(request.gp),
      team_(request.context.team),
      is_collapsed_(request.objective == "collapsed"),
      pass_(algebra, request.gp, request.columns, request.context) {}

GpuValue GpuObjective::evaluate(GpuState& at, Rows& rows, EvaluationRequest request) {
  return is_collapsed_ ? evaluate_collapsed(at, rows, request) : evaluate_elbo(at, rows, request);
}

// Returns tr(S G) = Σ (T G) ∘ T. Collective.
double GpuObjective::variance_term(const GpuLatent& q, DeviceView gram) {
  double term = 0;
  team_.leader(
      [&] { term = algebra_.dot(algebra_.times_triangle(q.factor, Op::plain, gram), q.factor); });
  team_.share({&term, 1});
  return term;
}

GpuValue GpuObjective::evaluate_elbo(GpuState& at, Rows& rows, EvaluationRequest request) {
  const PassRequest pass = pass_for_elbo(gp_, request);
  const GpuPass::Totals total = pass_.run(at, rows, request.step, pass);
  GpuValue out{total.value, {}, total.p, total.sums.gram};
  if (!std::isfinite(out.value)) return out;
  if (pass.gradient) out.gradient = pass_.finish(at, total);
  if (!pass.variances) out.value += variance_term(at.q[0], out.gram[0]);
  return out;
}

GpuValue GpuObjective::evaluate_collapsed(GpuState& at, Rows& rows, EvaluationRequest request) {
  GpuLatent& q = at.q[0];
  q.mean.setZero();
  const GpuPass::Totals first =
      pass_.run(at, rows, request.step, {.variances = false, .grams = true});
  if (!std::isfinite(first.value)) return {first.value};
  bool solved = false;
  team_.each([&] { solved = q.set_optimal(algebra_, first.p, first.sums.gram[0]); });
  if (team_.any(!solved)) return {NAN};

  const bool wants_gradient = request.derivatives == Derivatives::all;
  GpuPass::Totals second = pass_.run(at, rows, request.step, {.gradient = wants_gradient});
  if (!std::isfinite(second.value) || !wants_gradient) return {second.value};
  second.sums.gram = first.sums.gram;
  return {second.value, pass_.finish(at, second)};
}

Bounds GpuObjective::bounds(const ModelState& state, Rows& rows, double count) {
  std::unique_ptr<GpuState> at;
  team_.each([&] { at = std::make_unique<GpuState>(algebra_, VariationalState(state)); });
  const GpuPass::Totals total = pass_.run(*at, rows, 0, {.variances = false, .grams = true}, true);
  if (!std::isfinite(total.value)) return {NAN, NAN, state.q[0]};
  const DeviceView gram = total.sums.gram[0];
  const auto solve = [&](const Vector& p, double scale, WhitenedGaussian& best) {
    bool solved = false;
    team_.each([&] {
      GpuLatent q;
      solved = q.set_optimal(algebra_, p, algebra_.combine(scale, gram));
      if (solved) best = {q.mean, algebra_.download(q.factor)};
    });
    return solved;
  };
  return complete_bounds(
      {total.value, variance_term(at->q[0], gram), total.tallies, total.p, solve}, state.q[0],
      count);
}

}  // namespace shardgp::gpu
