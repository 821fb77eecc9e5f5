#pragma once

#include "analysis/input_space.hpp"
#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "options/option.hpp"
#include "shardgp/analysis.hpp"

namespace shardgp {

struct SensitivityOptions {
  std::string bounds;  ///< The path of the table of bounds, or empty for none.
  std::string inputs;  ///< Likewise for the table of distributions.
  Index points = 0;
  Index draws = 0;
};

OptionTable sensitivity_options();
SensitivityOptions read_sensitivity_options(const OptionReader& given);

/// Returns the model's inputs, with the bounds or the distributions that the options name.
/// Collective.
InputSpace sensitivity_space(const LoadedModel& model, const SensitivityOptions& options,
                             Team& team, const Notify& warn);

/// Computes the Sobol indices of functions sampled from the posterior, by quasi-Monte Carlo with
/// the estimators of Saltelli (first order) and Jansen (total). Each reported index is the mean
/// over the functions. Its interval covers both their spread and the integration error.
///
/// The result has an element for each of the `targets`, and then one for the sum of their
/// variances (Lamboni et al. 2011). Collective.
std::vector<Sensitivity> sobol_indices(const LoadedModel& model, RowRange targets,
                                       const InputSpace& space, const SensitivityOptions& options,
                                       const Context& context, const Notify& progress);

}  // namespace shardgp
