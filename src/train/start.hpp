#pragma once

#include "methods/method.hpp"
#include "train/gp_data.hpp"

namespace shardgp {

/// Returns the inducing inputs of `--inducing-file` in the data's units (m × d), or an
/// empty matrix if there are none. Collective.
Matrix read_inducing_file(const ModelOptions& model, const TrainingData& data, Team& team);

/// Settles the method once the search has estimated the noise variance. Its argument is that
/// variance as a share of the target's, for the least noisy target, or NaN if there was no search.
using MethodRevision = std::function<const Method&(double noise_share)>;

/// Builds the starting model of each of the `gps` for a new run. If there is an `earlier` model,
/// they inherit its scaling and hyperparameters, and also its Z and q if both models are sparse.
/// Otherwise there is a search for good hyperparameters. Collective.
std::vector<SavedModel::Entry> starting_gps(const ModelOptions& options, const Features& features,
                                            std::span<const GpData> gps, const SavedModel* earlier,
                                            const Matrix& given_z, const Context& context,
                                            const Notify& notice, const MethodRevision& revise);

}  // namespace shardgp
