#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"
#include "options/option.hpp"
#include "shardgp/analysis.hpp"

namespace shardgp {

/// Where each feature is uniform. A category is uniform over its levels.
struct Box {
  Vector lowest;
  Vector highest;
};

struct SensitivityOptions {
  std::string bounds;  ///< The table that lists them, if any.
  Index points = 0;
  Index draws = 0;
};

OptionTable sensitivity_options();
SensitivityOptions read_sensitivity_options(const OptionReader& given);

/// The training ranges, except for the inputs in the table at `path`, if there is one. Collective.
Box read_box(const LoadedModel& model, const std::string& path, Team& team, const Notify& warn);

/// Sets the range of the input `name`, in the model's own unit for dates. Messages start with
/// `place`.
void set_bounds(const LoadedModel& model, const std::string& place, const std::string& name,
                double lower, double upper, Box& box, const Notify& warn);

/// Finds the indices of each of some functions drawn from the posterior, by quasi-Monte Carlo with
/// the estimators of Saltelli (first order) and Jansen (total). An index is their mean. Its
/// interval spans both the functions and the error of the integration. Collective.
Sensitivity sobol_indices(const LoadedModel& model, std::size_t target, const Box& box,
                          const SensitivityOptions& options, const Context& context);

}  // namespace shardgp
