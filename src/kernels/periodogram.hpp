#pragma once

#include "kernels/context.hpp"

namespace shardgp {

/// Starting frequencies, in cycles per model unit: `count` × d. Each column holds the highest
/// peaks of the target's periodogram along that feature, after a straight line is taken out.
Matrix strongest_frequencies(const KernelContext& context, Index count);

/// One per feature: from the argument `period`, or else the strongest.
Vector starting_frequencies(const Expression& call, const KernelContext& context);

/// Declares one frequency per feature, of either sign.
Slice add_frequency(const KernelContext& context, const Vector& start);

}  // namespace shardgp
