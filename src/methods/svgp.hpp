#pragma once

#include "methods/sparse.hpp"

namespace shardgp {

/// The stochastic variational GP (Hensman et al. 2013): the ELBO, trained on minibatches.
class SvgpMethod : public SparseMethod {
 public:
  using SparseMethod::SparseMethod;

  [[nodiscard]] double memory(const ModelOptions& options, const ProblemSize& size) const final;
  [[nodiscard]] EngineRequest objective(const TargetProblem& problem) const final;
  [[nodiscard]] std::unique_ptr<Trainer> make_trainer(const TargetProblem& problem,
                                                      Engine& engine) const final;
  [[nodiscard]] Findings measure(const TargetProblem& problem, Engine& engine, ModelState& state,
                                 bool may_polish) const override;
};

const Method& svgp_method();

}  // namespace shardgp
