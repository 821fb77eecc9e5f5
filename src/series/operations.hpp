#pragma once

#include "series/impute.hpp"
#include "series/options.hpp"

namespace shardgp::series {

/// A computed series, any stretch of which any rank can produce.
struct Signal {
  Index length = 0;
  Index stretch = 0;  ///< A good number of samples to ask for at a time.
  std::function<std::vector<Estimates>(RowRange)> compute;

  /// The means and the variances of each channel. Refuses values that are not finite.
  [[nodiscard]] std::vector<Estimates> at(RowRange range, bool needs_variances = true) const;
};

/// Refuses a recording with other channels, or another rate, than the model's.
void require_match(const SavedSeries& model, const Recording& recording);

/// Fills the missing samples of a recording, which must outlive this object.
class Imputation {
 public:
  /// Collective.
  Imputation(SavedSeries model, Recording& recording, bool refit, Team& team);

  /// In all channels together.
  [[nodiscard]] Index missing_samples() const;

  /// The recording with its gaps filled. It is valid for as long as this object.
  [[nodiscard]] Signal signal();

  /// Writes an HTML page with the spectrum, and the waveform around each gap. Collective.
  void write_report(const Path& path, Team& team);

 private:
  SavedSeries model_;
  Recording& recording_;
  std::vector<Gaps> missing_;
  std::vector<Imputer> imputers_;
};

/// The recording without its white noise. The recording must outlive the result. Collective.
Signal denoised(const SavedSeries& model, Recording& recording, const Noise& noise, bool refit,
                Team& team, const Notify& notice);

/// A new draw from the model.
Signal synthesized(const SavedSeries& model, Index length, std::uint64_t seed);

}  // namespace shardgp::series
