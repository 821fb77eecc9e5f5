#pragma once

#include <vector>

#include "model/specification.hpp"

namespace shardgp {

/// Returns the features that have heavy tails in `sample`: a few extreme values set their standard
/// deviation, so that most rows are crowded into a small part of their range.
std::vector<Index> heavy_tailed_features(const Chunk& sample, Index features);

/// Returns `features` with a transform for each of the `chosen` ones. It is the one that makes the
/// feature's values in `sample` most nearly normal.
Features with_transforms(Features features, const std::vector<Index>& chosen, const Chunk& sample);

}  // namespace shardgp
