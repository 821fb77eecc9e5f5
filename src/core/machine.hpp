#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What the operating system says about this process and its node.
namespace shardgp {

std::string host_name();

/// Memory that several processes may share: a node's, or a control group's.
struct MemoryPool {
  std::uint64_t identity = 0;  ///< equal for all processes that share it, on any node
  double bytes = 0;
  bool is_node = false;
};

/// The node's memory, and the limit of this process's control group and of each one above it.
std::vector<MemoryPool> memory_pools();

/// The limit on this process's address space, from `ulimit -v` or `-d`, or else infinity.
double address_space_limit();
/// How many more bytes this process can map within that limit.
double address_space_left();

}  // namespace shardgp
