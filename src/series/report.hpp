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

/// An HTML page with each channel's spectrum under the model's, and the waveform around its gaps.
std::string report(const SavedSeries& model, Recording& recording,
                   const std::vector<ChannelFill>& channels);

}  // namespace shardgp::series
