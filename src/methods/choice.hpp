#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// The method for a table of `rows` rows: the one that was asked for, or else the choice of `auto`,
/// which is announced with its reason. Refuses more rows than the method takes.
const Method& choose_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                            const Notify& notice);

/// Fills in the method's automatic sizes, and refuses a kernel that does not fit the features.
void complete_design(Design& design, const Names& features);

}  // namespace shardgp
