#pragma once

#include "options/job_options.hpp"
#include "series/recording.hpp"
#include "series/spectral_mixture.hpp"
#include "trainers/options.hpp"

namespace shardgp::series {

/// Where the level of a recording's white noise comes from.
struct Noise {
  bool is_learned = true;
  /// The standard deviation, in the data's units. If the noise is neither given here nor learned,
  /// it is the floor of the spectrum.
  std::optional<double> deviation;
};

/// The options of `series fit`, checked.
struct FitOptions {
  OptionMap given;  ///< The same options as text, which config.ini and the checkpoints keep.
  SeriesSource source;
  std::optional<Index> block;
  Index components = 0;
  Noise noise;
  OptimizerOptions optimizer;
  ResourceOptions resources;
  JobOptions job;
  std::uint64_t seed = 0;

  [[nodiscard]] Layout layout(double rate) const {
    return {block.value_or(Layout::block_for(rate)), components};
  }
};

/// Returns the options that say where a series is, and how to read it.
OptionTable source_options();
SeriesSource read_source(const OptionReader& given);

Option rate_option();
std::optional<double> read_rate(const OptionReader& given);

Option noise_option(const std::string& fallback);
Noise read_noise(const OptionReader& given);

Option refit_option();
Option report_option();

const OptionTable& fit_options();
/// Options that are not given take their defaults.
FitOptions read_fit_options(const OptionMap& given);

}  // namespace shardgp::series
