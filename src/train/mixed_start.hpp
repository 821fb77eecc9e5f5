#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// Completes the request for a GP with a `Mixing`: finds its starting values and, unless `latents`
/// is given, the number of its latent functions. Collective.
///
/// W starts as a pivoted Cholesky factor of the targets' correlations. So each latent function is
/// at first the part of one target that the earlier ones do not explain, and it takes the kernel
/// that the search finds for that target. Unrelated targets start as independent models.
void find_mixed_start(StartRequest& request, std::optional<Index> latents);

}  // namespace shardgp
