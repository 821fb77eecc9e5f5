#include "decisions/optimize.hpp"

#include "analysis/input_tables.hpp"
#include "decisions/known_rows.hpp"
#include "decisions/multistart.hpp"
#include "likelihoods/special.hpp"
#include "options/job_options.hpp"
#include "sources/cells.hpp"

namespace shardgp {
namespace {

// The predictive mean and the limits, as a `SearchProblem` takes them.
class DesignCriteria {
 public:
  DesignCriteria(const LoadedModel& model, const OptimizationRequest& request)
      : model_(model), goal_(request.goal), z_(special::normal_quantile(request.probability)) {
    std::ranges::copy_if(request.limits, std::back_inserter(limits_),
                         [](const Limit& limit) { return std::isfinite(limit.latent); });
    spreads_[goal_.target] = Link(model.targets[goal_.target].fitted).spread();
    for (const Limit& limit : limits_)
      spreads_[limit.target] = Link(model.targets[limit.target].fitted).spread();
  }

  [[nodiscard]] Index constraints() const { return std::ssize(limits_); }

  Matrix operator()(const Chunk& rows) const {
    Matrix criteria(rows.count(), 1 + constraints());
    const Predictor& predictor = model_.predictor(goal_.target);
    const Eigen::ArrayXd mean = predictor.predict(rows, {}, false).numbers.col(Predictions::mean);
    if (predictor.support() == Support::real) {
      criteria.col(0) =
          goal_.sign * (mean - predictor.spec().target.mean) / spreads_.at(goal_.target);
    } else {
      criteria.col(0) = goal_.sign * mean.log();
    }
    for (Index c = 1; const Limit& limit : limits_) {
      const LatentMarginals at(model_.predictor(limit.target), rows);
      criteria.col(c++) = (limit.sign * (at.mean.array() - limit.latent) + z_ * at.sd.array()) /
                          spreads_.at(limit.target);
    }
    return criteria;
  }

 private:
  const LoadedModel& model_;
  Goal goal_;
  double z_;
  std::vector<Limit> limits_;              // without those that always hold
  std::map<std::size_t, double> spreads_;  // of the targets that the goal and the limits name
};

BestDesign design_at(const LoadedModel& model, const InputSpace& space, const Vector& point,
                     const std::vector<Limit>& limits) {
  using enum Predictions::Column;
  const Chunk row = space.rows_at(point);
  BestDesign design{input_values(space.inputs(), row), {}, {}};
  for (std::size_t t = 0; t < model.targets.size(); ++t) {
    const Matrix found = model.predictor(t).predict(row, {}, false).numbers;
    const double spread =
        Link(model.targets[t].fitted)
            .variance_of_response(found(0, latent_mean), found(0, latent_variance));
    design.targets.push_back({model.spec(t).target.name, found(0, mean), std::sqrt(spread)});
  }
  for (const Limit& limit : limits)
    design.probabilities.push_back(limit.probability({model.predictor(limit.target), row})[0]);
  return design;
}

[[noreturn]] void refuse_limits(const BestDesign& closest, const OptimizationRequest& request) {
  const auto worst = std::ranges::min_element(closest.probabilities);
  const Limit& limit = request.limits[worst - closest.probabilities.begin()];
  const TargetEstimate& estimate = closest.targets[limit.target];
  fail(Fault::data,
       "no design within the bounds was found that meets {} with a probability of {}. At the "
       "closest, {} is {:.6g} with an sd of {:.3g}, so {} holds with a probability of {:.2g}. "
       "Loosen the limit, widen the bounds, lower --probability, or add runs with suggest",
       request.limits.size() > 1 ? "all the limits" : "the limit", request.probability,
       shown(estimate.target), estimate.mean, estimate.sd, shown(limit.text), *worst);
}

}  // namespace

OptionTable optimization_options() {
  return concatenate(
      {goal_options(),
       {limit_option("subject-to", "A limit that the design must meet."),
        {.name = "probability",
         .placeholder = "P",
         .fallback = "0.95",
         .help = "How sure the model must be that each limit holds. With 0.5, its best guess is "
                 "enough."},
        bounds_option(),
        seed_option(),
        threads_option()}});
}

OptimizationRequest read_optimization_request(const OptionReader& given, const LoadedModel& model) {
  model.predictor(0).require_numbers("optimize");
  const std::optional<Goal> goal = read_goal(given, model);
  if (!goal) {
    fail(Fault::options, "--minimize or --maximize is missing; the model's targets are {}",
         some_of(model.target_names()));
  }
  const double probability = parse_number(given("probability").text()).value_or(0);
  if (!(probability > 0 && probability < 1))
    given("probability").refuse("a number above 0 and below 1, such as 0.95");
  return {*goal, read_limits(given, "subject-to", model), probability};
}

BestDesign find_best_design(const LoadedModel& model, const InputSpace& space,
                            const OptimizationRequest& request, const Context& context,
                            const Notify& progress, const Notify& warn) {
  require_few_inputs(space, "optimize");
  warn_of_caveats(model, warn);
  const DesignCriteria criteria(model, request);
  const LocalOptimum best =
      search_from_many_starts({space, criteria, criteria.constraints()},
                              rows_within(space, known_rows(model, request.goal.target)), context,
                              progress)
          .front();
  if (std::isinf(best.violation))
    fail(Fault::data, "the model's predictions are not finite within the bounds; narrow them");
  BestDesign design = design_at(model, space, best.point, request.limits);
  if (best.violation > 0) refuse_limits(design, request);
  return design;
}

Json design_json(const BestDesign& design, const InputSpace& space,
                 const OptimizationRequest& request) {
  Json json;
  for (Index k = 0; const Input& input : space.inputs()) {
    const double value = design.inputs[k++];
    json["inputs"][input.column] = input.is_category() ? Json(input.levels[std::lround(value)])
                                   : input.kind == Input::Kind::date ? Json(time_text(value))
                                                                     : Json(value);
  }
  for (const auto& [target, mean, sd] : design.targets)
    json["targets"][target] = {{"mean", mean}, {"sd", sd}};
  for (std::size_t i = 0; i < request.limits.size(); ++i)
    json["limits"][request.limits[i].text] = {{"probability", design.probabilities[i]}};
  return json;
}

}  // namespace shardgp
