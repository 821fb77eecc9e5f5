#pragma once

#include "series/recording.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

/// The statistics from one pass over a channel.
struct ChannelStatistics {
  Index present = 0;  ///< The number of samples that are not missing.
  Scaling level;
  /// Welch's estimate over the pairs of blocks: the variance of the standardised samples in each
  /// of block + 1 bins, from frequency 0 to ½.
  Eigen::ArrayXd power;
  /// The variance of white noise whose level is the tenth percentile of the spectrum.
  double noise_floor = 0;
  bool is_constant = false;
};

// Both functions below are collective, and refuse a channel in which every sample is missing.

/// Returns the statistics of each channel.
std::vector<ChannelStatistics> survey(Recording& recording, const Layout& layout, Team& team);

/// Returns the runs of missing samples in each channel.
std::vector<Gaps> find_missing(Recording& recording, Team& team);

}  // namespace shardgp::series
