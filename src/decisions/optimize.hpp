#pragma once

#include "analysis/input_space.hpp"
#include "core/json.hpp"
#include "decisions/goals.hpp"
#include "shardgp/decisions.hpp"

namespace shardgp {

struct OptimizationRequest {
  Goal goal;
  std::vector<Limit> limits;
  double probability = 0;  ///< with which each limit must hold
};

/// The options of `optimize`, but for the model and the form of the output.
OptionTable optimization_options();
OptimizationRequest read_optimization_request(const OptionReader& given, const LoadedModel& model);

struct BestDesign {
  Vector inputs;  ///< as `input_values` gives them
  std::vector<TargetEstimate> targets;
  std::vector<double> probabilities;  ///< that each limit holds
};

/// Finds the inputs with the best predictive mean. Refuses limits that no design was found to meet.
/// Collective.
BestDesign find_best_design(const LoadedModel& model, const InputSpace& space,
                            const OptimizationRequest& request, const Context& context,
                            const Notify& progress, const Notify& warn);

/// Returns what `optimize --json` prints.
Json design_json(const BestDesign& design, const InputSpace& space,
                 const OptimizationRequest& request);

}  // namespace shardgp
