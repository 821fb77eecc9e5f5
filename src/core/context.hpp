#pragma once

#include <cstdint>
#include "core/team.hpp"

namespace shardgp {

/// Where a computation runs. It is passed down to everything that does collective work.
struct Context {
  Team& team;
  int threads = 1;  ///< per rank
  std::uint64_t seed = 0;
};

}  // namespace shardgp
