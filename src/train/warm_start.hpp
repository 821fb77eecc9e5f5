#pragma once

#include "model/saved_model.hpp"

/// What a run takes over from the model of `--init-from`.
namespace shardgp {

/// `fresh`, which describes the new data, in the units of `source`. The ranges of the features and
/// the statistics of the target remain those of the new data.
Specification with_scaling_of(const Specification& source, Specification fresh);

/// The features whose new range does not overlap the one that `source` was trained on.
Names features_far_from(const Features& source, const Features& fresh);

/// Whether `source` predicts `sample` clearly worse than it fitted its own `source_rows` rows.
bool fits_worse(const SavedModel::Entry& source, Index source_rows, const Chunk& sample,
                TargetColumns placement);

/// A model that is too small, or whose data showed no effect of an input, lets that input's
/// lengthscale grow so long that no gradient brings it back. This gives such inputs a second
/// chance: in `values`, their lengthscales become as short as the shortest. False if there are
/// none.
bool shorten_lost_lengthscales(const Parameters& parameters, Vector& values);

}  // namespace shardgp
