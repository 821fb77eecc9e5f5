#pragma once

#include "cli/command.hpp"
#include "mpi/launcher.hpp"

namespace shardgp {

/// From now on SIGUSR1, SIGTERM and SIGINT, however often they come, only make `Stop` true.
Stop catch_stop_signals();

/// For a process that has started MPI: warns if MPI does not see the ranks that the launcher
/// started.
void warn_of_foreign_launcher(const Launcher& launcher, const Team& team, const Console& console);

/// Warns of a launch that wastes its allocation, and refuses one with too little address space for
/// its threads. Collective.
void check_launch(const Invocation& call, int threads);

}  // namespace shardgp
