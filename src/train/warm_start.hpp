#pragma once

#include "model/saved_model.hpp"

/// Functions that carry the model of `--init-from` over to a new run.
namespace shardgp {

/// Returns `fresh`, which describes the new data, with the scaling of `source`. The ranges of the
/// features and the statistics of the target remain those of the new data.
Specification with_scaling_of(const Specification& source, Specification fresh);

/// Returns `source` with the statistics of the `fresh` targets, but with its own scaling.
Basis with_statistics_of(const std::vector<Target>& fresh, Basis source);

/// Returns the features whose new range does not overlap the one that `source` was trained on.
Names features_far_from(const Features& source, const Features& fresh);

/// Returns whether the mean log predictive density of `source` on `sample` is clearly below its
/// objective per row on the `source_rows` rows that it was trained on.
bool fits_worse(const SavedModel::Entry& source, double source_rows, const Chunk& sample,
                TargetColumns placement);

/// If a model is too small, or its data showed no effect of an input, that input's lengthscale can
/// grow so long that its gradient vanishes and training never shortens it again. This function
/// resets such lengthscales in `values` to match the shortest, relative to their starting values.
/// Returns false if there are none.
bool shorten_lost_lengthscales(const Parameters& parameters, Vector& values);

}  // namespace shardgp
