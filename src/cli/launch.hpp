#pragma once

#include "cli/command.hpp"

namespace shardgp {

/// From now on SIGUSR1, SIGTERM and SIGINT, however often they come, only make `Stop` true.
Stop catch_stop_signals();

/// Warns of a launch that wastes its allocation. Collective.
void check_launch(const Invocation& call, int threads);

}  // namespace shardgp
