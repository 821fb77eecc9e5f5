#pragma once

#include "kernels/kernel.hpp"

namespace shardgp {

KernelPtr sum_of(std::vector<KernelPtr> parts);
KernelPtr product_of(std::vector<KernelPtr> parts);

/// Returns a kernel that applies `kernel` to the features `chosen` only.
KernelPtr on_columns(KernelPtr kernel, std::vector<Index> chosen);

}  // namespace shardgp
