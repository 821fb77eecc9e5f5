#include "methods/mixed.hpp"

#include "methods/catalogue.hpp"
#include "methods/collapsed.hpp"
#include "methods/exact.hpp"
#include "methods/inducing.hpp"
#include "methods/mixed_starts.hpp"
#include "methods/sparse.hpp"
#include "model/mixed_targets.hpp"
#include "objectives/conditioning.hpp"
#include "predict/latent_functions.hpp"

namespace shardgp {
namespace {

// `exact` is `sgpr` with an inducing point at every row, where the bound is tight.
class MixedMethod final : public Method {
 public:
  using Method::Method;

  [[nodiscard]] Index planned_inducing(const ModelOptions& options, const SavedModel* earlier,
                                       Index rows) const override {
    if (!traits.has_inducing_points) return rows;
    const Index usual = sgpr_method().planned_inducing(options, earlier, rows);
    const bool is_open = !options.start.inducing && earlier == nullptr;
    return is_open ? std::min(usual, usual_mixed_order / options.design.latents) : usual;
  }

  // The counts are of matrices of order Qm: T with its copies for a line search or a snapshot, its
  // two packed halves, one to work in, and half of one for G, in each thread and twice more.
  [[nodiscard]] double memory(const ModelOptions& options, const ProblemSize& size) const override {
    ProblemSize joint = size;
    joint.inducing *= options.design.latents;
    joint.targets = 1;
    const double optimiser = !traits.takes_batches || options.optimizer.natural ? 0 : 6;
    return model_bytes({6 + optimiser + 0.5 * size.threads + (size.validates ? 1.5 : 0)}, options,
                       joint, !traits.takes_batches);
  }

  [[nodiscard]] Index sample_size(const ModelOptions& options, const Shard& shard) const override {
    return traits.has_inducing_points ? sgpr_method().sample_size(options, shard)
                                      : shard.table_rows();
  }

  [[nodiscard]] FittedGp start(const StartRequest& request) const override {
    const FittedGp single = place_inducing_points(request);
    Specification spec = request.spec;
    spec.design.inducing = single.gp->first().m;
    if (spec.design.inducing * spec.design.latents > most_inducing) {
      fail(Fault::options,
           "{} latent functions with {} inducing points each are more than {} in all; lower "
           "--latents, or use --method sgpr with a lower --inducing",
           spec.design.latents, spec.design.inducing, most_inducing);
    }
    const StateDict entries = request.context.team.from_leader([&] {
      const auto gp = make_gp(spec);
      const Vector values = starting_values(*gp, request);
      const Vector placed = single.gp->parameters().constrain(single.state.theta);
      const double jitter = request.options.jitter.value_or(starting_jitter(*gp, values));
      return FittedGp{gp, gp->start(values, single.gp->first().z(placed), jitter)}.save();
    });
    FittedGp fitted = FittedGp::load(entries, make_gp);
    const bool is_small = !traits.has_inducing_points && fitted.gp->order() <= usual_mixed_order;
    if (is_small && request.earlier == nullptr && request.options.restarts.value_or(2) > 1 &&
        request.optimizer.fix.empty())
      fitted.state.theta = better_of_two_starts(fitted, request);
    return fitted;
  }

  [[nodiscard]] EngineRequest objective(const TargetProblem& problem) const override {
    return {"mixed", problem.gp, problem.columns, problem.context, [&] {
              return make_mixed(problem.gp, problem.columns, problem.context,
                                !traits.takes_batches);
            }};
  }

  [[nodiscard]] std::unique_ptr<Trainer> make_trainer(const TargetProblem& problem,
                                                      Engine& engine) const override {
    const bool has_every_row =
        !traits.has_inducing_points || problem.gp.first().m >= problem.shard.table_rows();
    TrainerSetup setup = problem.trainer_setup(engine, has_every_row ? Names{"inducing"} : Names{});
    setup.rows = 0;  // Each cell that has a value is an observation.
    for (const Target& target : problem.gp.spec().mixed) setup.rows += target.rows;
    return traits.takes_batches ? make_minibatch_trainer(std::move(setup))
                                : make_lbfgs_trainer(std::move(setup));
  }

  [[nodiscard]] Findings measure(const TargetProblem& problem, Engine& engine, ModelState& state,
                                 bool may_polish) const override {
    const bool polishes = may_polish && traits.takes_batches && problem.gp.gaussian() != nullptr &&
                          problem.options.optimizer.natural;
    if (!polishes) return {{"objective", problem.value_on_all_rows(engine, state)}};
    AllRows rows(problem.shard);
    ObjectiveValue found;
    make_mixed(problem.gp, problem.columns, problem.context, true)
        ->evaluate(state, rows, {}, found);
    return {{"objective", found.value + problem.log_jacobian}};
  }

  // It predicts the first target. `make_predictors` gives all of them.
  [[nodiscard]] std::unique_ptr<Predictor> make_predictor(FittedGp fitted,
                                                          const Cores& cores) const override {
    return mixed_predictor(model_of(fitted).targets[0].fitted, joint_latents(fitted, cores));
  }

  [[nodiscard]] ConditionedGp condition(const ConditioningRequest& request) const override {
    ConditionedGp result{traits.has_inducing_points ? request.fitted : with_new_points(request)};
    AllRows rows(request.rows);
    result.log_density =
        condition_q(*make_mixed(*result.fitted.gp, request.columns, request.context, false), rows,
                    result.fitted.state, request.context);
    return result;
  }

  [[nodiscard]] std::string title(const Design& design) const override {
    return find_method(traits.name).title(design);
  }

 private:
  // Gives each new row an inducing point. The earlier rows say nothing about the whitened values
  // there, since they have points of their own. Collective.
  static FittedGp with_new_points(const ConditioningRequest& request) {
    const auto& [gp, state, kept] = request.fitted;
    Specification spec = gp->spec();
    const Chunk rows = rows_for_exact(request, spec.design.latents, most_inducing);
    Tile added;
    encode_tile(spec, {}, rows, 0, rows.count(), added);
    const Vector values = gp->parameters().constrain(state.theta);
    const Matrix points = distinct_candidates(*added.x, gp->first().z(values), 0);
    spec.design.inducing += points.cols();
    FittedGp more = request.fitted.respecified(make_gp(spec), points.transpose());
    more.state.q[0] = with_prior_for_more(state.q[0], spec.design.latents, spec.design.inducing);
    return more;
  }

  // The points are placed as for a single target, which has no empty cell.
  [[nodiscard]] FittedGp place_inducing_points(const StartRequest& request) const {
    StartOptions options = request.options;
    const Notify silence = [](const std::string&) {};
    if (!traits.has_inducing_points) {
      options.inducing = request.table_rows;
    } else if (!options.inducing && request.earlier == nullptr && request.given_z.size() == 0) {
      options.inducing = planned_inducing({request.spec.design, options, request.optimizer},
                                          nullptr, request.table_rows);
    }
    Specification spec{request.spec.features, {}, request.spec.design};
    spec.design.method = sgpr_method().traits.name;
    spec.design.likelihood = "gaussian";
    spec.design.latents = 0;
    Chunk sample = request.sample;
    (*sample.cells).row(request.columns.target).setZero();
    const Matrix inherited =
        request.earlier != nullptr && traits.has_inducing_points
            ? request.earlier->fitted.gp->inducing_inputs(request.earlier->fitted.state)
            : request.given_z;
    return sgpr_method().start({options, spec, nullptr, inherited, sample, request.table_rows,
                                request.shard, request.optimizer, request.columns, request.context,
                                request.options.inducing ? request.notice : silence});
  }
};

}  // namespace

const Method& mixed_method(const std::string& name) {
  constexpr const char* remedy = "a lower --latents or --inducing";
  static const std::array methods = {MixedMethod({.name = "svgp",
                                                  .takes_batches = true,
                                                  .takes_any_likelihood = true,
                                                  .memory_remedy = remedy}),
                                     MixedMethod({.name = "sgpr", .memory_remedy = remedy}),
                                     MixedMethod({.name = "exact",
                                                  .has_inducing_points = false,
                                                  .most_rows = 10'000,
                                                  .memory_remedy = "--method sgpr"})};
  for (const Method& method : methods) {
    if (method.traits.name == name) return method;
  }
  fail(Fault::options,
       "--method {} cannot learn a mix of correlated targets; use exact, sgpr or svgp", name);
}

}  // namespace shardgp
