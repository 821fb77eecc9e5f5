#pragma once

#include "kernels/description.hpp"

namespace shardgp::test {

/// k between the rows of `a` and of `b`, from the textbook formulas. It shares no code with the
/// library's kernels. With `same`, `a` and `b` are the same points, so white noise joins the
/// diagonal.
Matrix described_matrix(const KernelDescription& kernel, const Vector& values, const Matrix& a,
                        const Matrix& b, bool same = false);

}  // namespace shardgp::test
