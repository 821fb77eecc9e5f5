#pragma once

#include "kernels/context.hpp"

namespace shardgp {

/// Returns the frequencies of the `count` highest peaks of the periodogram of `y` along `x`, after
/// removing a linear trend. Where there are too few peaks, the rest are evenly spaced according to
/// `spread`, the standard deviation of `x`.
Vector strongest_frequencies(const Vector& x, const Vector& y, double spread, Index count);

/// Returns `count` × d starting frequencies, in cycles per model unit, with one column for each
/// feature. A repeated term of a sum gets the peaks that follow those of the terms before it.
Matrix strongest_frequencies(const KernelContext& context, Index count);

/// Returns one starting frequency per feature: the inverse of the argument `period` if it is given,
/// and otherwise the highest peak of the periodogram.
Vector starting_frequencies(const Expression& call, const KernelContext& context);

/// Declares one frequency per feature, of either sign.
Slice add_frequency(const KernelContext& context, const Vector& start);

}  // namespace shardgp
