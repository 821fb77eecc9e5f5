#pragma once

#include "series/channel_statistics.hpp"
#include "series/impute.hpp"

namespace shardgp::series {

/// What a report shows of one channel.
struct ChannelFill {
  const ChannelStatistics& survey;
  const Gaps& missing;
  Imputer& imputer;
};

/// Returns an HTML page that compares each channel's spectrum with the model's, and shows the
/// waveform around its gaps.
std::string report(const SavedSeries& model, Recording& recording,
                   const std::vector<ChannelFill>& channels);

}  // namespace shardgp::series
