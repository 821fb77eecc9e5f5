#pragma once

#include <cstdint>

namespace shardgp {

/// What the environment says about how this process was started. It needs no call to MPI.
struct Launcher {
  bool present = false;   ///< mpirun, srun or the like started this process or one above it
  std::int64_t rank = 0;  ///< as the launcher counts
  std::int64_t size = 0;  ///< 0 if it does not say
  /// The process is no rank, whatever the rest says: SHARDGP_USE_MPI is false, or a program that
  /// itself runs under MPI has started it.
  bool independent = false;
  bool forced = false;  ///< SHARDGP_USE_MPI is true

  /// Refuses a value of SHARDGP_USE_MPI that is not auto, true or false.
  static Launcher detect();

  /// MPI can be started only once for each launch, so a single rank leaves it to other programs.
  [[nodiscard]] bool wants_mpi() const { return forced || (present && !independent && size != 1); }
};

/// The value of an environment variable, or 0 if it is not set to an integer.
std::int64_t environment_integer(const char* name);

}  // namespace shardgp
