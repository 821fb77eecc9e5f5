#pragma once

#include "engine/device.hpp"

namespace shardgp {

/// Opens this rank's GPU. The ranks of a node take the visible GPUs in turn, and share them if
/// there are too few. Collective.
std::shared_ptr<const Device> open_gpu(Team& team, const Notify& notice);

}  // namespace shardgp
