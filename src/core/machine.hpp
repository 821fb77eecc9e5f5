#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What the operating system says about this process and its node.
namespace shardgp {

std::string host_name();

/// Memory that several processes may share: that of a node, or of a Linux control group (cgroup).
struct MemoryPool {
  std::uint64_t identity = 0;  ///< equal for all processes that share it, on any node
  double bytes = 0;
  bool is_node = false;
};

/// Returns the node's memory, and the memory limits of this process's control group and of each of
/// its ancestors.
std::vector<MemoryPool> memory_pools();

/// Returns the limit on this process's address space in bytes (the smaller of `ulimit -v` and
/// `ulimit -d`), or infinity if there is none.
double address_space_limit();
/// Returns how many more bytes this process can map within `address_space_limit`.
double address_space_left();

}  // namespace shardgp
