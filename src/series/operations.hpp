#pragma once

#include "series/impute.hpp"
#include "series/options.hpp"

namespace shardgp::series {

/// A series that is computed on demand. Any rank can compute any range of it.
struct Signal {
  Index length = 0;
  Index stretch = 0;  ///< A good number of samples to ask for at a time.
  std::function<std::vector<Estimates>(RowRange)> compute;

  /// Returns the means and the variances of each channel. Refuses values that are not finite.
  [[nodiscard]] std::vector<Estimates> at(RowRange range, bool needs_variances = true) const;
};

/// Refuses a recording whose number of channels or sample rate differs from the model's.
void require_match(const SavedSeries& model, const Recording& recording);

/// Fills the missing samples of a recording, which must outlive this object.
class Imputation {
 public:
  /// Finds the missing samples. Collective.
  Imputation(SavedSeries model, Recording& recording, bool refit, Team& team);

  /// Returns the number of missing samples, summed over the channels.
  [[nodiscard]] Index missing_samples() const;

  /// Returns the recording with its gaps filled. This object must outlive the result.
  [[nodiscard]] Signal signal();

  /// Writes an HTML page with the spectrum, and the waveform around each gap. Collective.
  void write_report(const Path& path, Team& team);

 private:
  SavedSeries model_;
  Recording& recording_;
  std::vector<Gaps> missing_;
  std::vector<Imputer> imputers_;
};

/// Returns the recording without its white noise. The recording must outlive the result.
/// Collective.
Signal denoised(const SavedSeries& model, Recording& recording, const Noise& noise, bool refit,
                Team& team, const Notify& notice);

/// Returns a new draw from the model.
Signal synthesized(const SavedSeries& model, Index length, std::uint64_t seed);

}  // namespace shardgp::series
