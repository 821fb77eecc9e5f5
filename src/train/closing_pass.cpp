#include "train/closing_pass.hpp"
#include "methods/catalogue.hpp"

namespace shardgp {

FinalModel closing_pass(const std::shared_ptr<const Gp>& gp, const TargetProblem& problem,
                        Engine& engine, const TrainingTarget& target,
                        const std::function<Metrics(const FittedGp&)>& score) {
  StepStatus status = target.trainer->status();
  status.finished = true;
  const auto measure = [&](ModelState state, bool may_polish) -> SavedModel::Entry {
    engine.release_memory();
    Findings findings = find_method(gp->spec().design).measure(problem, engine, state, may_polish);
    engine.release_memory();
    problem.context.team.share({&findings.at("objective"), 1});
    if (!std::isfinite(findings.at("objective"))) {
      fail(Fault::data,
           "the objective of {} on all rows is not finite; resume with more --steps, or check the "
           "starting values",
           shown(target.name));
    }
    return {{gp, std::move(state), problem.kept}, std::move(findings), status.step};
  };

  SavedModel::Entry entry = measure(target.trainer->state(), status.step > 0);
  StepRecord record{target.name, status, entry.findings.at("objective"), {}};
  if (!score || !target.validation) return {std::move(entry), record};

  Metrics metrics = score(entry.fitted);
  record.validation.assign(metrics.begin(), metrics.begin() + 2);
  const EarlyStopping& earlier = target.validation->record;
  if (target.validation->patience > 0 && earlier.best_step > 0 &&
      !(metric(metrics, "nlpd") <= earlier.best_nlpd)) {
    problem.notice(fmt::format(
        "Keeping the model of {} from step {}, which has the best validation NLPD, {:.4f}.",
        shown(target.name), earlier.best_step, earlier.best_nlpd));
    entry = measure(earlier.best, false);
    entry.findings["best_step"] = static_cast<double>(earlier.best_step);
    metrics = score(entry.fitted);
  }
  for (const auto& [name, value] : metrics) entry.findings["validation_" + name] = value;
  return {std::move(entry), record};
}

}  // namespace shardgp
