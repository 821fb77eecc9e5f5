#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace shardgp {

/// Named metrics, such as `rmse` and `nlpd`, in the order in which they are shown.
using Metrics = std::vector<std::pair<std::string, double>>;

/// Returns the metric called `name`, or NaN if there is none.
inline double metric(const Metrics& metrics, const std::string& name) {
  const auto found = std::ranges::find(metrics, name, &Metrics::value_type::first);
  return found == metrics.end() ? NAN : found->second;
}

}  // namespace shardgp
