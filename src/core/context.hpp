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
};

}  // namespace shardgp
