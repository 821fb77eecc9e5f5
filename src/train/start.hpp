#pragma once

#include "train/training_data.hpp"

namespace shardgp {

/// The method for a table of `rows` rows: the one asked for, or the choice of `auto`, which is
/// announced with its reason. Refuses more rows than the exact GP takes.
std::string choose_method(const TrainOptions& options, Index rows, const Notify& notice);

/// Fills in a deep model's automatic sizes, and refuses a kernel that does not fit the features.
void settle_design(Design& design, const Names& features);

/// Collective. Refuses a run on `rows` rows, `own_rows` of them this rank's, that cannot fit in
/// memory.
void check_memory(const TrainOptions& options, const Selection& selection,
                  const SavedModel* earlier, Index rows, Index own_rows, Team& team);

/// Collective. The models that a new run starts from. With `source`, they take over its scaling,
/// its hyperparameters, and, if both are sparse, its Z and q.
SavedModel starting_model(const TrainOptions& options, const TrainingData& data,
                          const SavedModel* source, Team& team, const Notify& notice);

/// What draws the batches of a run that starts from `model`.
Sampler make_sampler(const TrainOptions& options, const SavedModel& model);

}  // namespace shardgp
