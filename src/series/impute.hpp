#pragma once

#include "series/process.hpp"
#include "series/recording.hpp"
#include "series/saved_series.hpp"

namespace shardgp::series {

/// Fills the missing samples of one channel.
///
/// Gaps that lie close together form a patch. The model is refitted to a pair of blocks on each
/// side of a patch, since few recordings are stationary, and then conditioned on both sides.
class Imputer {
 public:
  /// Without `refit`, the model is used as it is.
  Imputer(const SavedSeries& model, Index channel, Recording& recording, const Gaps& missing,
          bool refit);

  /// Returns the samples of `range` with the missing ones filled in. Observed samples get variance
  /// 0.
  Estimates complete(RowRange range, Vector samples);

 private:
  [[nodiscard]] Vector read(RowRange range) const;
  Estimates fill(RowRange patch, RowRange wanted);
  Estimates fill_from_afar(const Vector& values, RowRange patch, RowRange wanted,
                           const Vector& sides);
  double loudness(const std::array<Vector, 2>& sides);
  Vector refit(const std::array<Vector, 2>& sides);

  Index channel_;
  Scaling level_;
  Vector theta_;
  Index context_;  // samples on each side
  Recording& recording_;
  bool refits_;
  SpectralMixture mixture_;
  std::vector<RowRange> patches_;
};

}  // namespace shardgp::series
