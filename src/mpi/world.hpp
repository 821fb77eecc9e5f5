#pragma once

#include <memory>

#include "shardgp/reducer.hpp"

namespace shardgp {

/// This process's place among the ranks that a launcher started. Unless it starts MPI, it is
/// the only rank.
class World {
 public:
  explicit World(bool starts_mpi);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] Reducer& reducer() { return *reducer_; }
  [[nodiscard]] bool has_mpi() const { return failures_ != nullptr; }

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
