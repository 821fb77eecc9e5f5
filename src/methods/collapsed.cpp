#include "methods/collapsed.hpp"
#include "methods/sparse.hpp"

namespace shardgp {
namespace {

using Penalty = Approximation::Penalty;

class CollapsedMethod : public SparseMethod {
 public:
  /// If no `fixed` approximation is given, `--bound` chooses the approximation.
  explicit CollapsedMethod(MethodTraits own_traits, std::optional<Approximation> fixed = {})
      : SparseMethod(std::move(own_traits)), fixed_(fixed) {}

  // The counts are of m × m matrices. The latent function needs three T for the line search, T and
  // Tᵀ packed, one matrix for the rows' products, and half a matrix for G, once per thread. The
  // layer needs L⁻¹, its two packed forms and one matrix to work in.
  [[nodiscard]] double memory(const ModelOptions& options, const ProblemSize& size) const final {
    const double per_latent = 5 + 0.5 * size.threads + (size.validates ? 1 : 0);
    return model_bytes({per_latent, 0, 3, size.validates ? 3.0 : 0.0}, options, size, true);
  }

  [[nodiscard]] Approximation approximation(const Design& design) const override {
    return fixed_.value_or(SparseMethod::approximation(design));
  }

  [[nodiscard]] EngineRequest objective(const TargetProblem& problem) const final {
    return {"collapsed", problem.gp, problem.columns, problem.context,
            [&] { return make_collapsed(problem.gp, problem.columns, problem.context); }};
  }

  [[nodiscard]] std::unique_ptr<Trainer> make_trainer(const TargetProblem& problem,
                                                      Engine& engine) const final {
    return make_lbfgs_trainer(problem.trainer_setup(engine));
  }

  [[nodiscard]] Findings measure(const TargetProblem& problem, Engine& engine, ModelState& state,
                                 bool /*may_polish*/) const final {
    Findings findings = {{"objective", problem.value_on_all_rows(engine, state)}};
    add_bounds(problem, state, findings);
    return findings;
  }

 private:
  std::optional<Approximation> fixed_;
};

class PowerEpMethod final : public CollapsedMethod {
 public:
  PowerEpMethod() : CollapsedMethod({.name = "pep", .runs_on_gpu = true}) {}

  [[nodiscard]] OptionTable own_options() const override {
    return {{"pep-alpha", "A", "0.5", Option::Scope::model, Option::Form::value,
             "For pep: the power α. Near 0 the method is sgpr, and at 1 it is fitc."}};
  }

  void read_own_options(const OptionReader& given, Design& design) const override {
    design.pep_alpha = given("pep-alpha").number(1);
  }

  [[nodiscard]] Approximation approximation(const Design& design) const override {
    return {Penalty::power_ep, design.pep_alpha};
  }

  void describe(const Specification& spec, Json& json) const override {
    json["pep_alpha"] = spec.design.pep_alpha;
  }
};

}  // namespace

const Method& sgpr_method() {
  static const CollapsedMethod method(
      {.name = "sgpr", .has_tight_bound = true, .runs_on_gpu = true});
  return method;
}

const Method& fitc_method() {
  static const CollapsedMethod method({.name = "fitc", .runs_on_gpu = true},
                                      Approximation{Penalty::power_ep, 1});
  return method;
}

const Method& dtc_method() {
  static const CollapsedMethod method({.name = "dtc", .runs_on_gpu = true},
                                      Approximation{Penalty::none});
  return method;
}

const Method& pep_method() {
  static const PowerEpMethod method;
  return method;
}

}  // namespace shardgp
