#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"
#include "options/option.hpp"
#include "shardgp/analysis.hpp"

namespace shardgp {

/// The range over which each feature is uniformly distributed. A category is uniform over its
/// levels.
struct Box {
  Vector lowest;
  Vector highest;
};

struct SensitivityOptions {
  std::string bounds;  ///< The path of the table of bounds, or empty for none.
  Index points = 0;
  Index draws = 0;
};

OptionTable sensitivity_options();
SensitivityOptions read_sensitivity_options(const OptionReader& given);

/// Returns the bounds in the table at `path`, which may be an empty string. Inputs that the table
/// does not list keep their training ranges. Collective.
Box read_box(const LoadedModel& model, const std::string& path, Team& team, const Notify& warn);

/// Sets the range of the input `name`. Dates are given in the model's own unit. Messages start with
/// `place`.
void set_bounds(const LoadedModel& model, const std::string& place, const std::string& name,
                double lower, double upper, Box& box, const Notify& warn);

/// Computes the Sobol indices of functions sampled from the posterior, by quasi-Monte Carlo with
/// the estimators of Saltelli (first order) and Jansen (total). Each reported index is the mean
/// over the functions. Its interval covers both their spread and the integration error.
///
/// The result has an element for each of the `targets`, and then one for the sum of their
/// variances (Lamboni et al. 2011). Collective.
std::vector<Sensitivity> sobol_indices(const LoadedModel& model, RowRange targets, const Box& box,
                                       const SensitivityOptions& options, const Context& context);

}  // namespace shardgp
