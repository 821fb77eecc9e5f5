#pragma once

#include "data/training_data.hpp"
#include "methods/method.hpp"

namespace shardgp {

/// The inducing inputs of `--inducing-file` in the model's units (m × d), or else none. Collective.
Matrix read_inducing_file(const ModelOptions& options, const TrainingData& data, Team& team);

/// The models that a new run starts from. They take over the scaling and the hyperparameters of any
/// `earlier` model, and also its Z and q if both are sparse. Collective.
SavedModel starting_model(const ModelOptions& options, const TrainingData& data,
                          const SavedModel* earlier, const Matrix& given_z, const Context& context,
                          const Notify& notice);

}  // namespace shardgp
