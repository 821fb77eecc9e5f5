#include "methods/exact.hpp"
#include "data/column_statistics.hpp"
#include "methods/catalogue.hpp"
#include "objectives/conditioning.hpp"
#include "predict/posterior.hpp"

namespace shardgp {
namespace {

class ExactMethod final : public Method {
 public:
  ExactMethod()
      : Method({.name = "exact",
                .has_inducing_points = false,
                .most_rows = 10'000,
                .memory_remedy = "--method sgpr"}) {}

  [[nodiscard]] Index planned_inducing(const ModelOptions& /*options*/,
                                       const SavedModel* /*earlier*/, Index rows) const override {
    return rows;
  }

  // The exact GP works in one n × n matrix and a packed copy of its triangle. Validation factorises
  // the model again.
  [[nodiscard]] double memory(const ModelOptions& options, const ProblemSize& size) const override {
    ProblemSize in_columns = size;
    in_columns.rows_at_a_time /= 2;
    return model_bytes({.per_layer = 1.5, .once = size.validates ? 1.5 : 0}, options, in_columns,
                       true);
  }

  [[nodiscard]] Index sample_size(const ModelOptions& /*options*/,
                                  const Shard& shard) const override {
    return shard.table_rows();
  }

  [[nodiscard]] FittedGp start(const StartRequest& request) const override {
    Specification spec = request.spec;
    const Index n = spec.design.inducing = request.sample.count();
    Tile all;
    encode_tile(spec, request.columns, request.sample, 0, n, all);
    const auto gp = make_gp(spec, &all);

    // The noise variance on the diagonal stabilises the factorisation, so the jitter starts at 0.
    const EarlierModel* earlier = request.earlier;
    const bool from_exact =
        earlier != nullptr && earlier->fitted.gp->spec().design.method == traits.name;
    const double jitter =
        request.options.jitter.value_or(from_exact ? earlier->fitted.state.jitter : 0);
    const StateDict entries = request.context.team.from_leader([&] {
      const Vector theta =
          gp->theta_for(starting_values(*gp, request), Matrix((*all.x).transpose()));
      return FittedGp{gp, {theta, {{Vector::Zero(n), {}}}, jitter, {}}}.save();
    });
    return FittedGp::load(entries, make_gp);
  }

  [[nodiscard]] EngineRequest objective(const TargetProblem& problem) const override {
    const auto make = [&] {
      const Chunk all =
          subsample(problem.shard, problem.shard.table_rows(), 0, problem.context.team);
      return make_exact(problem.gp, problem.columns, problem.context, all);
    };
    return {"exact", problem.gp, problem.columns, problem.context, make};
  }

  [[nodiscard]] std::unique_ptr<Trainer> make_trainer(const TargetProblem& problem,
                                                      Engine& engine) const override {
    return make_lbfgs_trainer(problem.trainer_setup(engine, {"inducing"}));
  }

  [[nodiscard]] Findings measure(const TargetProblem& problem, Engine& engine, ModelState& state,
                                 bool /*may_polish*/) const override {
    return {{"objective", problem.value_on_all_rows(engine, state)}};
  }

  [[nodiscard]] std::unique_ptr<Predictor> make_predictor(FittedGp fitted,
                                                          const Cores& cores) const override {
    return std::make_unique<Posterior>(std::move(fitted), cores);
  }

  [[nodiscard]] ConditionedGp condition(const ConditioningRequest& request) const override {
    const Chunk rows = rows_for_exact(request, 1, traits.most_rows);
    Specification spec = request.fitted.gp->spec();
    Tile added;
    encode_tile(spec, request.columns, rows, 0, rows.count(), added);
    spec.design.inducing += rows.count();
    ConditionedGp result{request.fitted.respecified(make_gp(spec), (*added.x).transpose())};
    result.log_density = condition_exact(request.fitted, *result.fitted.gp, added,
                                         result.fitted.state, request.context);
    return result;
  }

  [[nodiscard]] std::string title(const Design& design) const override {
    return "an exact GP on " + count_of(design.inducing, "row");
  }
};

}  // namespace

const Method& exact_method() {
  static const ExactMethod method;
  return method;
}

Chunk rows_for_exact(const ConditioningRequest& request, Index per_row, Index most) {
  const Index old = request.fitted.gp->first().m;
  const Index added = request.rows.table_rows();
  if ((old + added) * per_row > most) {
    fail(Fault::options,
         "this exact GP takes up to {} rows, and would have {}; train on the old and the new rows "
         "together, with --method sgpr or svgp",
         most / per_row, old + added);
  }
  return subsample(request.rows, added, 0, request.context.team);
}

}  // namespace shardgp
