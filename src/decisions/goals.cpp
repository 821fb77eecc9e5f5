#include "decisions/goals.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "likelihoods/special.hpp"

namespace shardgp {
namespace {

std::size_t named_target(const LoadedModel& model, const std::string& option,
                         const std::string& name) {
  const Names targets = model.target_names();
  if (const auto found = find_name(targets, name, false)) return *found;
  const bool is_input = find_name(names_of(model.inputs), name, false).has_value();
  fail(Fault::options, "--{}: {} is {}; the model's targets are {}", option, shown(name),
       is_input ? "an input, so give it bounds in place of a goal or a limit"
                : "not a target" + did_you_mean(name, targets),
       some_of(targets));
}

Limit parse_limit(const LoadedModel& model, const std::string& option, const std::string& given) {
  const std::string text =
      boost::replace_all_copy(boost::replace_all_copy(given, "≤", "<="), "≥", ">=");
  const std::size_t at = text.find_last_of("<>");
  std::string_view rest = at == std::string::npos ? "" : std::string_view(text).substr(at + 1);
  if (rest.starts_with('=')) rest.remove_prefix(1);
  const auto value = parse_number(trim(rest));
  if (!value || !std::isfinite(*value))
    OptionValue(option, given).refuse("'TARGET<=VALUE' or 'TARGET>=VALUE', in quotes");
  const std::size_t target = named_target(model, option, std::string(trim(text.substr(0, at))));
  return {target, text[at] == '<' ? 1.0 : -1.0, *value,
          Link(model.targets[target].fitted).latent(*value),
          fmt::format("{}{}={}", model.spec(target).target.name, text[at], *value)};
}

}  // namespace

Vector Limit::probability(const LatentMarginals& at) const {
  return (sign * (latent - at.mean.array()) / at.sd.array()).unaryExpr(&special::normal_cdf);
}

Vector AllowedRange::log_probability(const LatentMarginals& at) const {
  return Vector::NullaryExpr(at.mean.size(), [&](Index i) {
    double a = (lower - at.mean[i]) / at.sd[i];
    double b = (upper - at.mean[i]) / at.sd[i];
    if (a > 0) a = -std::exchange(b, -a);  // Only the left tail is accurate.
    const double below = special::log_normal_cdf(b);
    return below + std::log1p(-std::exp(special::log_normal_cdf(a) - below));
  });
}

std::vector<AllowedRange> allowed_ranges(const std::vector<Limit>& limits) {
  std::vector<AllowedRange> ranges;
  for (const Limit& limit : limits) {
    const auto found = std::ranges::find(ranges, limit.target, &AllowedRange::target);
    AllowedRange& own = found == ranges.end() ? ranges.emplace_back() : *found;
    own.target = limit.target;
    if (limit.sign > 0) own.upper = std::min(own.upper, limit.latent);
    if (limit.sign < 0) own.lower = std::max(own.lower, limit.latent);
  }
  return ranges;
}

void warn_of_caveats(const LoadedModel& model, const Notify& warn) {
  if (model.spec().design.objective == "predictive")
    warn(
        "the predictive objective does not separate the noise from the function, so the model's "
        "uncertainty includes both");
  const std::string& offset = model.spec().target.offset_column;
  if (offset.empty()) return;
  warn(fmt::format(
      "the offset {} is taken as 0, so results and limits are those for an exposure of 1",
      shown(offset)));
}

OptionTable goal_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return {
      {"minimize", "TARGET", "", launch, value, "The target that should be as low as possible."},
      {"maximize", "TARGET", "", launch, value, "The target that should be as high as possible."}};
}

std::optional<Goal> read_goal(const OptionReader& given, const LoadedModel& model) {
  const std::string lowest = given("minimize").text();
  const std::string highest = given("maximize").text();
  if (!lowest.empty() && !highest.empty()) {
    fail(Fault::options,
         "give --minimize or --maximize, not both; put a limit on the other target with "
         "--subject-to");
  }
  if (!lowest.empty()) return Goal{named_target(model, "minimize", lowest), 1};
  if (!highest.empty()) return Goal{named_target(model, "maximize", highest), -1};
  return std::nullopt;
}

Option limit_option(const std::string& name, const std::string& help) {
  return {.name = name,
          .placeholder = "LIMIT",
          .fallback = "",
          .form = Option::Form::list,
          .help = help +
                  " Write it as 'TARGET<=VALUE' or 'TARGET>=VALUE', in quotes, and repeat "
                  "the option for each limit.",
          .repeats = true};
}

std::vector<Limit> read_limits(const OptionReader& given, const std::string& name,
                               const LoadedModel& model) {
  std::vector<Limit> limits;
  for (const std::string& text : given(name).list())
    limits.push_back(parse_limit(model, name, text));
  for (const AllowedRange& range : allowed_ranges(limits)) {
    if (range.lower < range.upper) continue;
    Names own;
    for (const Limit& limit : limits) {
      if (limit.target == range.target) own.push_back(shown(limit.text));
    }
    const bool is_outside = std::isinf(range.lower) || std::isinf(range.upper);
    fail(Fault::options, "--{}: nothing can meet {}, since {}", name, join(own, " and "),
         is_outside ? "the model's likelihood or transform rules such values out"
                    : "no range of values lies between them");
  }
  return limits;
}

}  // namespace shardgp
