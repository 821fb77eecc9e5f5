#pragma once

#include "engine/device.hpp"

namespace shardgp::test {

/// Whether this is the second run of a test in tests/gpu/repeated.txt. `Toy` and the program then
/// use the GPU engine.
bool tests_gpu();
std::shared_ptr<const Device> tested_device(Team& team);

/// The GPU's objective, with all its results copied to the host.
std::unique_ptr<Objective> as_objective(const EngineRequest& request);

}  // namespace shardgp::test
