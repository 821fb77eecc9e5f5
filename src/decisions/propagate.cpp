#include "decisions/propagate.hpp"

#include <cstring>

#include "analysis/input_tables.hpp"
#include "analysis/tasks.hpp"
#include "decisions/propagation_report.hpp"
#include "files/replacement.hpp"
#include "job/run_files.hpp"
#include "likelihoods/special.hpp"
#include "options/job_options.hpp"
#include "report/evaluation.hpp"

namespace shardgp {
namespace {

constexpr Index distribution_points = 16'384;

// Each row gets one value from its posterior, at the standard score in `scores`.
TargetDistribution distribution_of(const LoadedModel& model, std::size_t target, const Chunk& rows,
                                   const Vector& scores) {
  const Predictions found = model.predictor(target).predict(rows, {}, false);
  const LatentMarginals at(found);
  const Eigen::ArrayXd means = found.numbers.col(Predictions::mean);
  Eigen::ArrayXd y =
      Link(model.targets[target].fitted).response(at.mean + at.sd.cwiseProduct(scores));
  if (!y.allFinite() || !means.allFinite()) {
    fail(Fault::data, "the predictions of {} are not finite for some of the inputs; narrow them",
         shown(model.spec(target).target.name));
  }
  TargetDistribution result{means.mean(), 0, std::sqrt((y - means).square().mean())};
  result.sd = std::hypot(std::sqrt((means - result.mean).square().mean()), result.surrogate_sd);

  std::ranges::sort(y);
  const auto count = static_cast<double>(y.size());
  std::ranges::transform(TargetDistribution::levels, result.quantiles.begin(),
                         [&](double level) { return y[static_cast<Index>(level * count)]; });
  const double width = (result.quantiles.back() - result.quantiles[0]) / TargetDistribution::bins;
  for (const double value : y) {
    const double bin = (value - result.quantiles[0]) / width;
    if (bin >= 0 && bin < TargetDistribution::bins)
      result.histogram[static_cast<std::size_t>(bin)] += 1 / count;
  }
  return result;
}

// Collective.
std::vector<TargetDistribution> distributions_of(const LoadedModel& model, const InputSpace& space,
                                                 const Context& context, const Notify& progress) {
  const Matrix points = sobol_points(space.size() + 1, {0, distribution_points},
                                     {context.seed, Stream::decisions, 5}, 0);
  const Chunk rows = space.rows_at(Matrix(points.topRows(space.size())));
  const Vector scores = points.row(space.size()).unaryExpr(&special::normal_quantile);
  const Index count = std::ssize(model.targets);
  ProgressLines lines("Predicting the targets", context.team, progress);
  const Matrix all = share_tasks(
      count, sizeof(TargetDistribution) / sizeof(double), context,
      [&](Index t, View out) {
        const TargetDistribution own = distribution_of(model, t, rows, scores);
        std::memcpy(out.data(), &own, sizeof(own));
      },
      [&](Index done) { lines.reach(done, count); });
  return from_bytes<TargetDistribution>(bytes_of(all));
}

void warn_of_unlisted(const InputSpace& space, const Notify& warn) {
  Names unlisted;
  for (Index k = 0; k < space.size(); ++k) {
    if (!space[k].is_given && !space[k].is_fixed()) unlisted.push_back(space.inputs()[k].column);
  }
  if (unlisted.empty()) return;
  warn(fmt::format("no distribution is given for {}, so {} uniform over its training range",
                   some_of(unlisted), unlisted.size() > 1 ? "each is" : "it is"));
}

}  // namespace

OptionTable propagation_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return {distributions_option(),
          limit_option("limit", "A limit on a target. Failure is breaking any limit."),
          report_option(),
          {"points", "N", "1048576", launch, value,
           "The most points at which to look for failures. Fewer are used once the integration's "
           "standard error is 2% of the probability."},
          {"draws", "N", "400", launch, value,
           "The number of functions to sample from the posterior for the interval, from 40 to "
           "10000."},
          seed_option(),
          threads_option()};
}

PropagationRequest read_propagation_request(const OptionReader& given, const LoadedModel& model) {
  model.predictor(0).require_numbers("propagate");
  return {read_limits(given, "limit", model),
          given("points").integer(1024, Index{1} << 32),
          given("draws").integer(40, 10'000),
          given("report").text(),
          {given("inputs").text()}};
}

Propagated propagate_inputs(const LoadedModel& model, const InputSpace& space,
                            const PropagationRequest& request, const Context& context,
                            const Notify& progress, const Notify& warn) {
  require_few_inputs(space, "propagate");
  context.team.leader([&] { check_output(request.report, request.read_files); });
  warn_of_unlisted(space, warn);
  warn_of_caveats(model, warn);
  Propagated found{distributions_of(model, space, context, progress), {}};
  if (!request.limits.empty()) {
    found.failure = failure_probability(model, space, request.limits, request.points, request.draws,
                                        context, progress);
  }
  context.team.leader([&] {
    if (!request.report.empty())
      replace_text(request.report, propagation_report(found, model, space, request.limits));
  });
  return found;
}

Json propagation_json(const Propagated& found, const LoadedModel& model,
                      const PropagationRequest& request) {
  Json json;
  for (std::size_t t = 0; const TargetDistribution& own : found.targets) {
    Json& target = json["targets"][model.spec(t++).target.name];
    target = {{"mean", own.mean}, {"sd", own.sd}, {"surrogate_sd", own.surrogate_sd}};
    for (const double level : TargetDistribution::levels)
      target["quantiles"][fmt::format("{}", level)] = own.quantile(level);
  }
  if (!found.failure) return json;
  const FailureProbability& failure = *found.failure;
  json["failure_probability"] = failure.value;
  json["failure_probability_interval"] = {failure.lower, failure.upper};
  json["posterior_interval"] = failure.posterior_interval;
  json["points"] = failure.points;
  for (std::size_t i = 0; i < request.limits.size(); ++i)
    json["limits"][request.limits[i].text] = {{"failure_probability", failure.of_each_limit[i]}};
  return json;
}

}  // namespace shardgp
