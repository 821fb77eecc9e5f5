#pragma once

#include "analysis/loaded_model.hpp"
#include "decisions/link.hpp"
#include "options/option.hpp"

/// What a user wants of the targets: `--minimize`, `--maximize`, and limits.
namespace shardgp {

struct Goal {
  std::size_t target = 0;
  double sign = 1;  ///< The target times this is to be minimised.
};

/// One limit on a target, such as y <= 3.
struct Limit {
  std::size_t target = 0;
  double sign = 1;    ///< 1 for an upper limit, and −1 for a lower one
  double value = 0;   ///< in the data's units
  double latent = 0;  ///< the same on the latent scale, where it may be infinite
  std::string text;

  /// Returns the posterior probability that the limit holds at each row.
  [[nodiscard]] Vector probability(const LatentMarginals& at) const;
};

/// The latent values of one target that meet all limits on it.
struct AllowedRange {
  std::size_t target = 0;
  double lower = -INFINITY;
  double upper = INFINITY;

  [[nodiscard]] bool contains(double latent) const { return latent >= lower && latent <= upper; }
  /// Returns the logarithm of the range's posterior probability at each row, accurately even far
  /// out in the tails.
  [[nodiscard]] Vector log_probability(const LatentMarginals& at) const;
};

/// Returns one range for each target that has a limit.
std::vector<AllowedRange> allowed_ranges(const std::vector<Limit>& limits);

/// Warns if a model's offset is taken as 0, or if its latent function includes the noise.
void warn_of_caveats(const LoadedModel& model, const Notify& warn);

/// Returns `--minimize` and `--maximize`.
OptionTable goal_options();
std::optional<Goal> read_goal(const OptionReader& given, const LoadedModel& model);

/// Returns an option that takes limits, and may be given several times.
Option limit_option(const std::string& name, const std::string& help);
/// Refuses limits that no value of their target can meet.
std::vector<Limit> read_limits(const OptionReader& given, const std::string& name,
                               const LoadedModel& model);

}  // namespace shardgp
