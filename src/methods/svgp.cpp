#include "methods/svgp.hpp"
#include "methods/collapsed.hpp"

namespace shardgp {

// The counts are of m × m matrices. Each latent function needs T and its snapshot, T and Tᵀ packed,
// L⁻ᵀ(S − I), half a matrix per thread for G, and the optimiser's state with its snapshot: half a
// matrix for Λ, or two for Adam, which a checkpoint copies. Validation keeps the best q, and
// factorises the model. Each layer needs L⁻¹, its two packed forms and one matrix to work in.
double SvgpMethod::memory(const ModelOptions& options, const ProblemSize& size) const {
  // The predictive objective has a second sum like G, and a second new T.
  const double predictive = options.design.objective == "predictive" ? 2 + 0.5 * size.threads : 0;
  const double common = 4 + 0.5 * size.threads + (size.validates ? 2.5 : 0) + predictive;
  const double with_adam = common + 4 + (size.copies_state ? 4 : 0);
  const bool natural = options.optimizer.natural;
  const MatrixCount count{
      natural ? common + 1 : with_adam, with_adam - predictive, 3,
      (size.validates ? 1.5 : 0) + (natural && options.design.layers <= 1 ? 0 : 2)};
  return model_bytes(count, options, size, size.is_quasi_newton);
}

EngineRequest SvgpMethod::objective(const TargetProblem& problem) const {
  if (problem.plan.is_quasi_newton) return sgpr_method().objective(problem);
  return {"elbo", problem.gp, problem.columns, problem.context,
          [&] { return make_svgp(problem.gp, problem.columns, problem.context); }};
}

std::unique_ptr<Trainer> SvgpMethod::make_trainer(const TargetProblem& problem,
                                                  Engine& engine) const {
  if (problem.plan.is_quasi_newton) return sgpr_method().make_trainer(problem, engine);
  return make_minibatch_trainer(problem.trainer_setup(engine));
}

Findings SvgpMethod::measure(const TargetProblem& problem, Engine& engine, ModelState& state,
                             bool may_polish) const {
  if (!problem.gp.is_conjugate()) return {{"objective", problem.value_on_all_rows(engine, state)}};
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
                                  .has_tight_bound = true,
                                  .has_predictive_objective = true,
                                  .runs_on_gpu = true});
  return method;
}

}  // namespace shardgp
