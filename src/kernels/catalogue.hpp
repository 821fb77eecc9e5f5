#pragma once

#include "kernels/context.hpp"

namespace shardgp {

/// Builds the kernel that `expression` describes, and declares its parameters.
KernelPtr make_kernel(const Expression& expression, const KernelContext& context);

/// Throws if `expression` has an unknown kernel name or argument. This check needs no data.
void check_kernel(const Expression& expression);

Names kernel_names();

// These are the factory functions that the table in catalogue.cpp refers to.
using KernelMaker = KernelPtr(const Expression& call, const KernelContext& context);
KernelMaker make_rbf, make_matern12, make_matern32, make_matern52, make_rational_quadratic,
    make_periodic, make_cosine, make_spectral_mixture, make_linear, make_polynomial, make_constant,
    make_white;

// These build a kernel from parameters that the caller has already declared.
KernelPtr rbf_with(Slice variance, Slice lengthscale);
KernelPtr matern32_with(Slice variance, Slice lengthscale);
KernelPtr cosine_with(Slice variance, Slice frequency);

}  // namespace shardgp
