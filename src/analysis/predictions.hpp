#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"

namespace shardgp {

/// These write one row for each row of `files`, in order, and return their number. A row that is
/// dropped for a missing value has empty cells. The table is streamed, and shared among the ranks.

/// With `gradient`, also the derivatives of the mean and the variance by each input but categories.
Index write_predictions(const LoadedModel& model, const TableFiles& files, const Path& output,
                        bool gradient, const Context& context, const Notify& warn);

struct Sampling {
  static constexpr Index most_draws = 10'000;

  Index draws = 1;
  bool latent = false;  ///< the latent function itself, and not what it expects of an observation
};

/// One column for each function that is drawn.
Index write_draws(const LoadedModel& model, const TableFiles& files, const Path& output,
                  const Sampling& sampling, const Context& context, const Notify& warn);

}  // namespace shardgp
