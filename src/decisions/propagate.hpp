#pragma once

#include "core/json.hpp"
#include "decisions/failure.hpp"

namespace shardgp {

struct PropagationRequest {
  std::vector<Limit> limits;
  Index points = 0;
  Index draws = 0;
  std::string report;  ///< The path of the HTML page, or empty for none.
  Names read_files;    ///< The report must not replace these.
};

/// The options of `propagate`, but for the model and the form of the output.
OptionTable propagation_options();
PropagationRequest read_propagation_request(const OptionReader& given, const LoadedModel& model);

/// The distribution of a target's noise-free response, over both the inputs and the posterior.
struct TargetDistribution {
  static constexpr std::array levels = {0.001, 0.01, 0.025, 0.25, 0.5, 0.75, 0.975, 0.99, 0.999};
  static constexpr std::size_t bins = 40;

  double mean = 0;
  double sd = 0;
  double surrogate_sd = 0;  ///< the part of `sd` that comes from the posterior
  std::array<double, levels.size()> quantiles = {};
  /// The share of the values in each of some equal bins, from the first quantile to the last.
  std::array<double, bins> histogram = {};

  [[nodiscard]] double quantile(double level) const {
    return quantiles[std::ranges::find(levels, level) - levels.begin()];
  }
};

struct Propagated {
  std::vector<TargetDistribution> targets;
  std::optional<FailureProbability> failure;  ///< if there are limits
};

/// Pushes the distributions of `space` through the model, and writes any report. Collective.
Propagated propagate_inputs(const LoadedModel& model, const InputSpace& space,
                            const PropagationRequest& request, const Context& context,
                            const Notify& progress, const Notify& warn);

/// Returns what `propagate --json` prints.
Json propagation_json(const Propagated& found, const LoadedModel& model,
                      const PropagationRequest& request);

}  // namespace shardgp
