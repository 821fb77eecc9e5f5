#pragma once

#include "methods/method.hpp"

namespace shardgp {

// These limits come from the measurements under "The choice of method" in docs/defaults.md.
constexpr Index auto_exact_rows = 2000;
constexpr Index auto_collapsed_rows = 20'000;

struct MethodChoice {
  const Method& method;
  std::string reason;  ///< It completes "The method is …, because".
};

/// Returns what `--method auto` means for a table of `rows` rows. `noise_share` is the noise
/// variance as a share of the target's, or NaN if there is no estimate. It only decides between
/// methods that have the same inducing points.
MethodChoice automatic_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                              double noise_share = NAN);

/// Returns the method that the options ask for, as far as that is known before the noise is.
/// Refuses more rows than the method can take.
const Method& choose_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                            const Notify& notice);

/// Replaces the design's `auto` sizes with numbers, and refuses a kernel that does not fit the
/// features.
void complete_design(Design& design, const Names& features, Index rows);

}  // namespace shardgp
