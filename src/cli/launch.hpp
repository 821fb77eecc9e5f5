#pragma once

#include "cli/command.hpp"
#include "mpi/launcher.hpp"

namespace shardgp {

/// Installs handlers for SIGUSR1, SIGTERM and SIGINT. However often these signals arrive, their
/// only effect is that the returned function becomes true.
Stop catch_stop_signals();

/// Warns if MPI does not see the ranks that the launcher started. Call it only after MPI has been
/// initialised.
void warn_of_foreign_launcher(const Launcher& launcher, const Team& team, const Console& console);

/// Warns if the launch makes poor use of its tasks or cores, and refuses a launch with too little
/// address space for its threads. Collective.
void check_launch(const Invocation& call, int threads);

}  // namespace shardgp
