#pragma once

#include "job/observer.hpp"
#include "series/options.hpp"

namespace shardgp::series {

// These functions apply the operations of operations.hpp to files. They are collective, and may
// throw `Stopped`.

struct FileRequest {
  std::string model;  ///< A run's folder or a model file.
  std::string out;
  bool refit = true;
};

/// Writes the series with its gaps filled. Also writes an HTML page to `report`, unless that is
/// empty.
void impute_file(const FileRequest& request, const SeriesSource& source, const std::string& report,
                 Team& team, const Observer& observer);

/// Writes the series without its white noise. If the request names no model, one is first fitted
/// with `options`.
void denoise_file(const FileRequest& request, const FitOptions& options, Team& team,
                  const Observer& observer);

/// Writes a new draw from the model. `rate` replaces the model's sample rate. If neither is known,
/// there is one sample per second.
void synthesize_file(const FileRequest& request, double seconds, std::optional<double> rate,
                     std::uint64_t seed, Team& team, const Observer& observer);

}  // namespace shardgp::series
