#pragma once

#include "methods/method.hpp"

/// The choice of a device, and what may run on it.
namespace shardgp {

Option device_option();
/// Returns whether the options ask for a GPU.
bool read_uses_gpu(const OptionReader& given);

/// Returns the CPU, or opens this rank's GPU. Collective.
std::shared_ptr<const Device> open_device(bool is_gpu, Team& team, const Notify& notice);

/// Refuses a design whose method does not run on a GPU.
void require_gpu_support(const Design& design);

}  // namespace shardgp
