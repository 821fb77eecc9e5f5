#pragma once

#include "analysis/loaded_model.hpp"

namespace shardgp {

/// Returns the posterior covariance between some numeric `targets` of a model, in the units of
/// `latent_mean`. It is the mean over the `rows`. With `with_noise`, which needs Gaussian noise, it
/// is that of new observations.
Matrix target_covariance(const LoadedModel& model, std::span<const std::size_t> targets,
                         const Chunk& rows, TargetColumns columns, bool with_noise);

}  // namespace shardgp
