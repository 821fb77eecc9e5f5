#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// Returns the method for a table of `rows` rows. If the option is `auto`, it chooses one and
/// reports the reason through `notice`. Refuses more rows than the method can take.
const Method& choose_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                            const Notify& notice);

/// Replaces the design's `auto` sizes with numbers, and refuses a kernel that does not fit the
/// features.
void complete_design(Design& design, const Names& features);

}  // namespace shardgp
