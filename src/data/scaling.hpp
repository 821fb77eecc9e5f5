#pragma once

#include "data/training_data.hpp"

namespace shardgp {

/// Measures the training rows. From them it sets the scaling of `data`'s features and targets, and
/// the values from which the targets' models start. Collective.
void choose_scaling(TrainingData& data, const DataOptions& options, const Design& design,
                    Team& team, const Notify& notice);

}  // namespace shardgp
