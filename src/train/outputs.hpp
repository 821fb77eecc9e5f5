#pragma once

#include "data/selection.hpp"
#include "methods/options.hpp"

namespace shardgp {

/// How a model's targets are made from GPs.
enum class Outputs {
  independent,  ///< There is a GP for each target.
  mixed,        ///< One GP with a `Mixing` has all targets.
  basis         ///< There is a GP for each score on a `Basis`.
};

/// Up to this many correlated targets have a mix that is learned. More go through a basis.
constexpr Index most_mixed_targets = 16;

/// Decides that for the `selection`, or follows an `earlier` model, and refuses options that do not
/// go with it. For `mixed` it sets `options.design.latents` to the most that there can be.
Outputs plan_outputs(ModelOptions& options, const ColumnSelection& selection,
                     const SavedModel* earlier);

/// Says how the targets of a new model are made from its latent functions, if they are.
void announce_latents(const SavedModel& model, const Notify& notice);

}  // namespace shardgp
