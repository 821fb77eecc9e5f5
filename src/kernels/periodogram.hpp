#pragma once

#include "kernels/context.hpp"

namespace shardgp {

/// Returns `count` × d starting frequencies, in cycles per model unit. Each column holds the
/// highest peaks of the target's periodogram along that feature, after removing a linear trend.
Matrix strongest_frequencies(const KernelContext& context, Index count);

/// Returns one starting frequency per feature: the inverse of the argument `period` if it is given,
/// and otherwise the highest peak of the periodogram.
Vector starting_frequencies(const Expression& call, const KernelContext& context);

/// Declares one frequency per feature, of either sign.
Slice add_frequency(const KernelContext& context, const Vector& start);

}  // namespace shardgp
