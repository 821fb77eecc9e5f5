#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace shardgp::gpu {

/// Loads the CUDA module, and opens the GPU of the rank that has this number on its node. The
/// module is the file that `SHARDGP_CUDA_MODULE` names, or else the one installed with ShardGP.
/// Throws if the module, a library that it needs, the driver or a GPU is missing.
std::shared_ptr<Backend> open_backend(int rank_on_node);

}  // namespace shardgp::gpu
