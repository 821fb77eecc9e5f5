#include "report/summary.hpp"

#include <fmt/format.h>

#include <numeric>

namespace shardgp {
namespace {

// Returns the values of one score in ascending order, without those that are undefined.
std::vector<double> sorted_values(const std::vector<Metrics>& scores, const std::string& name) {
  std::vector<double> values;
  for (const Metrics& own : scores) {
    if (const double value = metric(own, name); !std::isnan(value)) values.push_back(value);
  }
  std::ranges::sort(values);
  return values;
}

std::string median_and_least(const std::vector<double>& values, const char* unit) {
  const auto text = [](double share) { return percent(std::max(share, 0.0)); };
  return fmt::format("{} {} for the median target, and {} for the worst",
                     text(values[values.size() / 2]), unit, text(values[0]));
}

}  // namespace

std::string summary_of(const std::vector<Metrics>& scores) {
  Names sentences;
  if (const auto r2 = sorted_values(scores, "r2"); !r2.empty())
    sentences.push_back("The model explains " + median_and_least(r2, "of the variance") + '.');
  if (const auto right = sorted_values(scores, "accuracy"); !right.empty())
    sentences.push_back("The model classifies " + median_and_least(right, "correctly") + '.');
  if (const auto held = sorted_values(scores, "coverage95"); !held.empty()) {
    sentences.push_back("The 95% intervals contain " +
                        median_and_least(held, "of the observations") + '.');
  }
  return join(sentences, " ");
}

std::vector<std::size_t> worst_targets(const std::vector<Metrics>& scores, std::size_t count) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  // A target that does not vary has no R², and comes last.
  std::ranges::stable_sort(order, {}, [&](std::size_t t) {
    return std::fmin(std::fmin(metric(scores[t], "r2"), metric(scores[t], "accuracy")), 2);
  });
  order.resize(std::min(count, order.size()));
  return order;
}

}  // namespace shardgp
