#pragma once

#include <memory>

#include "shardgp/reducer.hpp"

namespace shardgp {

/// This process's place among the ranks that a launcher started. Started without one, it is the
/// only rank and leaves MPI alone, which saves the time of MPI's start-up.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] Reducer& reducer() { return *reducer_; }

  /// For a rank that has failed: whether all the others say the same within a few seconds. They
  /// do for every error that a `Team` has shared. If not, they are waiting for this rank.
  [[nodiscard]] bool all_have_failed();
  /// Ends all ranks.
  [[noreturn]] static void abort(int code);

  static std::string mpi_version();

 private:
  class Meeting;
  std::unique_ptr<Reducer> reducer_;
  std::unique_ptr<Meeting> failures_;
};

}  // namespace shardgp
