#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "core/team.hpp"

namespace shardgp {

/// The time that one launch spent in each phase of its steps.
struct ProfileReport {
  struct Row {
    std::string phase;
    double mean = 0;  ///< The mean time over the ranks, in seconds.
    double most = 0;
  };
  std::vector<Row> phases;
  double gflops = 0;  ///< GFLOP/s per rank during the row pass, including the kernel.
  /// The fraction by which the busiest rank's time for reading, kernel and row pass exceeds the
  /// mean.
  double imbalance = 0;

  /// Gathers the profiles of all ranks. Collective.
  static ProfileReport collect(Team& team);
};

/// How a launch of a job ended.
struct JobResult {
  bool finished = false;
  int ranks = 1;
  int threads = 1;
  Index steps = 0;
  Index resumed_from_step = 0;
  Index rows_processed = 0;     ///< The rows that this launch's steps processed.
  double seconds = 0;           ///< The training time of this launch.
  double total_seconds = 0;     ///< The training time of all launches together.
  double estimated_memory = 0;  ///< The largest peak memory of any rank, in bytes.
  std::optional<ProfileReport> profile;

  std::string summary;  ///< The text of summary.json.

  /// Sets `summary` from the other members and from `about`, which describes the model.
  void summarise(const nlohmann::ordered_json& about);
};

}  // namespace shardgp
