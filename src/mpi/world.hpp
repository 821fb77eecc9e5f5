#pragma once

#include <memory>

#include "shardgp/reducer.hpp"

namespace shardgp {

/// Initialises and finalises MPI, and connects this process to the other ranks of its launch. If
/// `starts_mpi` is false, the process is the only rank.
class World {
 public:
  explicit World(bool starts_mpi);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] Reducer& reducer() { return *reducer_; }
  [[nodiscard]] bool has_mpi() const { return failures_ != nullptr; }

  /// Called by a rank that has failed. Returns whether all other ranks also call it within 15
  /// seconds, as they do after any error that a `Team` has shared. If not, they are blocked waiting
  /// for this rank.
  [[nodiscard]] bool all_have_failed();
  /// Ends all ranks.
  [[noreturn]] static void abort(int code);

  static std::string mpi_version();

 private:
  class TimedBarrier;
  std::unique_ptr<Reducer> reducer_;
  std::unique_ptr<TimedBarrier> failures_;
};

}  // namespace shardgp
