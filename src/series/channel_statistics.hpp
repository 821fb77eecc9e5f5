#pragma once

#include "series/recording.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

/// What one pass over a channel finds.
struct ChannelStatistics {
  Index present = 0;  ///< the samples that are not missing
  Scaling level;
  /// Welch's estimate over the pairs of blocks: the variance of the standardised samples in each
  /// of block + 1 bins, from frequency 0 to ½.
  Eigen::ArrayXd power;
  /// The variance of white noise at the level below which a tenth of the spectrum lies.
  double noise_floor = 0;
  bool is_constant = false;
};

// These two are collective, and refuse a channel that is missing throughout.

/// One for each channel.
std::vector<ChannelStatistics> survey(Recording& recording, const Layout& layout, Team& team);

/// Each channel's missing samples.
std::vector<Gaps> find_missing(Recording& recording, Team& team);

}  // namespace shardgp::series
