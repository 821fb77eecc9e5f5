#pragma once

#include "data/training_data.hpp"

namespace shardgp {

/// The method for a table of `rows` rows: the one asked for, or the choice of `auto`, which is
/// announced with its reason. Refuses more rows than the exact GP takes.
std::string choose_method(const TrainOptions& options, Index rows, const SavedModel* source,
                          const Notify& notice);

/// Fills in a deep model's automatic sizes, and refuses a kernel that does not fit the features.
void settle_design(Design& design, const Names& features);

/// Collective. The inducing inputs of `--inducing-file` in the model's units, m × d, or else none.
Matrix read_inducing_file(const TrainOptions& options, const TrainingData& data, Team& team);

/// The most inducing points that a run on `rows` rows will have. For a file that has not been
/// read yet it is the least.
Index planned_inducing(const TrainOptions& options, const SavedModel* source, Index rows);

/// Collective. The models that a new run starts from. With `source`, they take over its scaling,
/// its hyperparameters, and, if both are sparse, its Z and q.
SavedModel starting_model(const TrainOptions& options, const TrainingData& data,
                          const SavedModel* source, const Matrix& given_z, Team& team,
                          const Notify& notice);

/// What draws the batches of a run that starts from `model`.
Sampler make_sampler(const TrainOptions& options, const SavedModel& model);

}  // namespace shardgp
