#pragma once

#include "series/impute.hpp"
#include "series/survey.hpp"

namespace shardgp::series {

/// What a report shows of one channel.
struct Repair {
  const Survey& survey;
  const Gaps& missing;
  Imputer& imputer;
};

/// An HTML page with each channel's spectrum under the model's, and the waveform around its gaps.
std::string report(const Model& model, Recording& recording, const std::vector<Repair>& channels);

}  // namespace shardgp::series
