#pragma once

#include <cstdint>
#include "core/team.hpp"

namespace shardgp {

/// The ranks, threads and random seed that a computation runs with. It is passed down to everything
/// that does collective work.
struct Context {
  Team& team;
  int threads = 1;  ///< per rank
  std::uint64_t seed = 0;
  int group_size = 0;  ///< how many ranks share the O(m³) work; 0 leaves the choice to `Cores`
};

}  // namespace shardgp
