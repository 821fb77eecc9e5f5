#pragma once

#include "analysis/input_space.hpp"

namespace shardgp {

/// Returns `count` rows that fill the space: a Latin hypercube whose nearest rows have been pushed
/// apart by exchanges (Morris and Mitchell 1995). Each level of a category is about equally
/// frequent. No two rows are the same, so a space without numbers may give fewer.
Chunk first_design(const InputSpace& space, Index count, std::uint64_t seed);

}  // namespace shardgp
