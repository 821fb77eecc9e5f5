#include "methods/svgp.hpp"

namespace shardgp {

// The counts are of m × m matrices. Each latent function needs q, two packed forms of q, a sum G
// per thread, the reduced G, half a matrix for the allreduce, and the optimiser's state. The
// snapshot holds another copy of q and the optimiser's state, and so does a checkpoint. Validation
// keeps the best q, and factorises the model. Each layer needs L⁻¹, its packed forms and work
// space.
double SvgpMethod::memory(const ModelOptions& options, const ProblemSize& size) const {
  const double threads = size.threads;
  const double copy = size.copies_state ? 1 : 0;
  const auto with_optimizer = [&](double state) {
    return 5.5 + threads + 2 * state + copy * (2 + 2 * state) + (size.validates ? 2 + copy : 0);
  };
  constexpr double adam = 2;
  const MatrixCount count{with_optimizer(options.optimizer.natural ? 1 : adam),
                          with_optimizer(adam), 5, 4 + threads};
  return model_bytes(count, options, size, false);
}

EngineRequest SvgpMethod::objective(const TargetProblem& problem) const {
  return {"elbo", problem.gp, problem.columns, problem.context,
          [&] { return make_svgp(problem.gp, problem.columns, problem.context); }};
}

std::unique_ptr<Trainer> SvgpMethod::make_trainer(const TargetProblem& problem,
                                                  Engine& engine) const {
  return make_minibatch_trainer(problem.trainer_setup(engine));
}

Findings SvgpMethod::measure(const TargetProblem& problem, Engine& engine, ModelState& state,
                             bool may_polish) const {
  if (problem.gp.gaussian() == nullptr || problem.gp.is_deep())
    return {{"objective", problem.value_on_all_rows(engine, state)}};
  // The pass for the bounds also finds the objective, and the optimal q.
  Findings findings;
  Bounds bounds = add_bounds(problem, state, findings);
  const bool polishes = may_polish && problem.options.optimizer.natural;
  findings["objective"] = (polishes ? bounds.at_best_q : bounds.at_q) + problem.log_jacobian;
  if (polishes) state.q[0] = std::move(bounds.best);
  return findings;
}

const Method& svgp_method() {
  static const SvgpMethod method({.name = "svgp",
                                  .takes_batches = true,
                                  .takes_any_likelihood = true,
                                  .has_tight_bound = true});
  return method;
}

}  // namespace shardgp
