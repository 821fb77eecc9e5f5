#pragma once

#include <cstdint>

namespace shardgp {

/// How this process was started, according to its environment. Finding out needs no call to MPI.
struct Launcher {
  /// Whether a launcher such as mpirun or srun started this process or one of its ancestors.
  bool present = false;
  std::int64_t rank = 0;  ///< The rank that the launcher gave this process.
  std::int64_t size = 0;  ///< The number of ranks, or 0 if the launcher does not say.
  /// If true, this process is not a rank, whatever the fields above say. Either SHARDGP_USE_MPI is
  /// false, or the process was started by a program that itself runs under MPI.
  bool independent = false;
  bool forced = false;  ///< Whether SHARDGP_USE_MPI is true.

  /// Reads the environment. Refuses a value of SHARDGP_USE_MPI other than auto, true or false.
  static Launcher detect();

  /// Returns whether this process should initialise MPI. That is possible only once per launch, so
  /// a launch with a single rank leaves MPI free for other programs.
  [[nodiscard]] bool wants_mpi() const { return forced || (present && !independent && size != 1); }
};

/// The value of an environment variable, or 0 if it is not set to an integer.
std::int64_t environment_integer(const char* name);

}  // namespace shardgp
