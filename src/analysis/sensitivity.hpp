#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"

namespace shardgp {

/// One Sobol index, with a 95% interval.
struct SobolIndex {
  double value;
  double lower;
  double upper;
};

/// Of one target, for each input.
struct Sensitivity {
  std::vector<SobolIndex> first_order;
  std::vector<SobolIndex> total;
};

/// Where each feature is uniform. A category is uniform over its levels.
struct Box {
  Vector lowest;
  Vector highest;
};

/// The training ranges, but for the inputs that the table at `path` names, if there is one.
/// Collective.
Box read_box(const LoadedModel& model, const std::string& path, const Context& context,
             const Notify& warn);

struct SobolDesign {
  Index points = 8192;
  Index draws = 100;
};

/// Finds the indices of each of some functions drawn from the posterior, by quasi-Monte Carlo with
/// the estimators of Saltelli (first order) and Jansen (total). An index is their mean. Its
/// interval spans both the functions and the error of the integration. Collective.
Sensitivity sobol_indices(const LoadedModel& model, std::size_t target, const Box& box,
                          const SobolDesign& design, const Context& context);

}  // namespace shardgp
