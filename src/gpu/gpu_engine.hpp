#pragma once

#include "engine/device.hpp"
#include "gpu/algebra.hpp"

namespace shardgp::gpu {

/// Makes an engine that keeps every m × m matrix in a device's memory. Collective.
std::unique_ptr<Engine> make_gpu_engine(const Algebra& algebra, const EngineRequest& request,
                                        const ModelState& start);

}  // namespace shardgp::gpu
