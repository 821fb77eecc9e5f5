#pragma once

#include "job/observer.hpp"
#include "series/options.hpp"

namespace shardgp::series {

// These apply the operations of operations.hpp to files. They are collective, and may throw
// `Stopped`.

struct FileRequest {
  std::string model;  ///< A run's folder or a model file.
  std::string out;
  bool refit = true;
};

/// Also writes a page to `report`, unless that is empty.
void impute_file(const FileRequest& request, const SeriesSource& source, const std::string& report,
                 Team& team, const Observer& observer);

/// If the request names no model, it first fits one with these options.
void denoise_file(const FileRequest& request, const FitOptions& options, Team& team,
                  const Observer& observer);

/// `rate` replaces the model's own. Without either, a sample counts as a second.
void synthesize_file(const FileRequest& request, double seconds, std::optional<double> rate,
                     std::uint64_t seed, Team& team, const Observer& observer);

}  // namespace shardgp::series
