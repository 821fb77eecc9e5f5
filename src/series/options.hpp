#pragma once

#include "options/options.hpp"
#include "series/recording.hpp"
#include "series/spectral_mixture.hpp"

namespace shardgp::series {

/// What is done about the white noise in a recording.
struct Noise {
  bool is_learned = true;
  std::optional<double> deviation;  ///< in the data's units; otherwise the spectrum's floor
};

/// The options of `series fit`, checked. The other commands have some of them.
struct FitOptions {
  TrainOptions run;  ///< those that it shares with `train`
  SeriesSource origin;
  std::optional<Index> block;
  Index components = 0;
  Noise noise;

  [[nodiscard]] Layout layout(double rate) const {
    return {block.value_or(Layout::block_for(rate)), components};
  }
};

OptionTable fit_options();
/// Those of them that say where the series is, and how to read it.
OptionTable origin_options();

/// Keys that are not given take their defaults.
FitOptions read_fit_options(const OptionMap& settings);

}  // namespace shardgp::series
