#pragma once

#include "analysis/surrogate.hpp"

namespace shardgp {

/// These write one row for each row of `files`, in order, and return their number. A row that is
/// dropped for a missing value has empty cells. The table is streamed, and shared among the ranks.

/// With `gradient`, also the derivatives of the mean and the variance by each input but categories.
Index write_predictions(const Surrogate& surrogate, const TableFiles& files, const Path& output,
                        bool gradient);

struct Sampling {
  static constexpr Index most_draws = 10'000;

  Index draws = 1;
  std::uint64_t seed = 0;
  bool latent = false;  ///< the latent function itself, and not what it expects of an observation
};

/// One column for each function that is drawn.
Index write_draws(const Surrogate& surrogate, const TableFiles& files, const Path& output,
                  const Sampling& sampling);

}  // namespace shardgp
