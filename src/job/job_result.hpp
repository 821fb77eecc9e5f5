#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "core/team.hpp"

namespace shardgp {

/// Where the time of one launch's steps went.
struct ProfileReport {
  struct Row {
    std::string phase;
    double mean = 0;  ///< seconds, over the ranks
    double most = 0;
  };
  std::vector<Row> phases;
  double gflops = 0;     ///< of a rank in the row pass, kernel included
  double imbalance = 0;  ///< how far the busiest rank's reading and row pass exceed the mean

  /// Collective.
  static ProfileReport collect(Team& team);
};

/// How a launch of a job ended.
struct JobResult {
  bool finished = false;
  int ranks = 1;
  int threads = 1;
  Index steps = 0;
  Index resumed_from_step = 0;
  Index rows_processed = 0;     ///< by this launch's steps
  double seconds = 0;           ///< of this launch's steps
  double total_seconds = 0;     ///< of all launches' steps
  double estimated_memory = 0;  ///< the largest rank's peak, in bytes
  std::optional<ProfileReport> profile;

  std::string summary;  ///< the text of summary.json

  /// Sets that from the rest, and from the fields `about` the model.
  void summarise(const nlohmann::ordered_json& about);
};

}  // namespace shardgp
