#include "decisions/propagation_report.hpp"

namespace shardgp {
namespace {

plot::Chart histogram_of(const TargetDistribution& found, const std::string& name,
                         std::size_t target, const std::vector<Limit>& limits) {
  const double width = (found.quantiles.back() - found.quantiles[0]) / TargetDistribution::bins;
  plot::Values centres;
  for (std::size_t bin = 0; bin < TargetDistribution::bins; ++bin)
    centres.push_back(found.quantiles[0] + (static_cast<double>(bin) + 0.5) * width);
  plot::Chart chart({name}, {"share of the values", false, 0});
  chart.bars(centres, plot::values(found.histogram), width);
  const double top = std::ranges::max(found.histogram);
  for (const Limit& limit : limits) {
    if (limit.target == target)
      chart.line({limit.value, limit.value}, {0, top}, {plot::orange, limit.text, true});
  }
  return chart;
}

plot::Sentence caption_of(const TargetDistribution& found) {
  const double share = found.sd > 0 ? std::pow(found.surrogate_sd / found.sd, 2) : 0;
  return {fmt::format("The mean is {:.5g} and the standard deviation {:.3g}, and 95% of the values "
                      "lie between {:.5g} and {:.5g}. The surrogate's own uncertainty makes up {} "
                      "of the variance.",
                      found.mean, found.sd, found.quantile(0.025), found.quantile(0.975),
                      percent(share)),
          share > 0.25 ? plot::Tone::note : plot::Tone::plain};
}

}  // namespace

std::vector<std::size_t> shown_targets(const LoadedModel& model, const std::vector<Limit>& limits) {
  std::vector<std::size_t> targets;
  for (const AllowedRange& range : allowed_ranges(limits)) targets.push_back(range.target);
  for (const std::size_t t : spread_of_targets(model, most_listed_targets)) {
    if (std::ranges::count(targets, t) == 0) targets.push_back(t);
  }
  targets.resize(std::min(targets.size(), most_listed_targets));
  return targets;
}

std::vector<plot::Sentence> failure_verdict(const FailureProbability& failure, std::size_t limits) {
  const char* const what = limits > 1 ? "any limit" : "the limit";
  if (failure.value * static_cast<double>(failure.points) < 1) {
    return {
        {fmt::format("None of {} points is expected to break {}. The probability of that is "
                     "below {:.2g}, with 95% confidence.",
                     failure.points, what, failure.upper)}};
  }
  std::vector<plot::Sentence> sentences = {{fmt::format(
      "The probability of breaking {} is {:.3g}, with a cautious 95% interval from {:.3g} to "
      "{:.3g}.",
      what, failure.value, failure.lower, failure.upper)}};
  const double width = failure.upper - failure.lower;
  if (width < failure.value / 2) return sentences;
  // The integration alone would give an interval of four standard errors.
  sentences.push_back(
      {width < 6 * failure.standard_error
           ? "The interval is wide because so few points fail. More --points would narrow it."
           : "The interval is wide because the surrogate is unsure where the limit is reached. "
             "More runs within the inputs' distributions would narrow it, and suggest --bounds can "
             "choose them.",
       plot::Tone::note});
  return sentences;
}

std::string propagation_report(const Propagated& found, const LoadedModel& model,
                               const InputSpace& space, const std::vector<Limit>& limits) {
  constexpr Index most_rows = 200;
  plot::Page page("How the inputs' variation reaches " + some_of(model.target_names()));
  if (found.failure) {
    page.section("Failure");
    for (const plot::Sentence& sentence : failure_verdict(*found.failure, limits.size()))
      page.paragraph(sentence);
    plot::Grid each{{"limit", "probability of breaking it"}, {}};
    for (Index i = 0; i < std::min(std::ssize(limits), most_rows); ++i)
      each.rows.push_back({limits[i].text, fmt::format("{:.3g}", found.failure->of_each_limit[i])});
    page.table(each);
  }
  page.section("Targets");
  const std::vector<std::size_t> targets = shown_targets(model, limits);
  page.paragraph({fmt::format(
      "Each plot shows a target without its observation noise, from its 0.1% quantile to its 99.9% "
      "quantile.{}",
      targets.size() < found.targets.size()
          ? fmt::format(" These are {} of the {} targets.", targets.size(), found.targets.size())
          : "")});
  for (const std::size_t t : targets) {
    const std::string& name = model.spec(t).target.name;
    page.figure(name, histogram_of(found.targets[t], name, t, limits),
                caption_of(found.targets[t]));
  }
  page.section("Inputs");
  page.paragraph({"The inputs are taken to be independent of each other."});
  plot::Grid inputs{{"input", "distribution"}, {}};
  for (Index k = 0; k < std::min(space.size(), most_rows); ++k) {
    inputs.rows.push_back(
        {space.inputs()[k].column, space.text(k) + (space[k].is_given ? "" : ", as in training")});
  }
  page.table(inputs);
  return page.html();
}

}  // namespace shardgp
