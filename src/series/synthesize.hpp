#pragma once

#include "core/random.hpp"
#include "data/sampler.hpp"
#include "series/fourier.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

/// An endless draw from one channel's model: white noise, filtered by the square root of the
/// model's spectrum. The noise depends only on the seed, the channel and the sample's index, so any
/// rank can compute any stretch, and the stretches join seamlessly.
class Synthesizer {
 public:
  Synthesizer(const SavedSeries& model, Index channel, std::uint64_t seed);

  Vector draw(RowRange range);
  /// Returns the number of samples computed at a time. Ranges of whole segments waste no work.
  [[nodiscard]] Index segment_length() const { return taps_; }

 private:
  void make_segment(Index number);

  Scaling level_;
  KeyedRandom random_;
  Index taps_;  // the length of the filter
  Spectrum filter_;
  Index held_ = -1;  // the number of the segment in `segment_`
  Vector segment_;
};

}  // namespace shardgp::series
