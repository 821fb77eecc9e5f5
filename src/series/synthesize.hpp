#pragma once

#include "core/random.hpp"
#include "data/sampler.hpp"
#include "series/fourier.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

/// An endless draw from one channel's model: white noise, filtered by the square root of the
/// model's spectrum. The noise is keyed by the sample, so any rank can make any stretch, and the
/// stretches have no joins.
class Synthesizer {
 public:
  Synthesizer(const SavedSeries& model, Index channel, std::uint64_t seed);

  Vector draw(RowRange range);
  /// Ranges that are whole multiples of this waste no work.
  [[nodiscard]] Index segment_length() const { return taps_; }

 private:
  void make_segment(Index number);

  Scaling level_;
  KeyedRandom random_;
  Index taps_;  // of the filter
  Spectrum filter_;
  Index held_ = -1;  // the number of the segment at hand
  Vector segment_;
};

}  // namespace shardgp::series
