#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"
#include "metrics/scores.hpp"

namespace shardgp {

/// A model's scores on rows whose targets are known. They are the same on all ranks.
struct TableScores {
  std::string title;  ///< The table's name in messages.
  Index rows = 0;
  Index dropped = 0;
  std::vector<std::unique_ptr<Scores>> scores;  ///< One for each target.
  std::string extrapolation;                    ///< A warning, if some rows are far from the data.
  ColumnSelection selection;
  Chunk sample;  ///< About a thousand rows, from all over the table.
};

/// Scores the model on `table`. With `held_out`, `table` must be the training table, and only the
/// rows that `--holdout` kept out of training are scored. Collective.
TableScores score_table(const LoadedModel& model, ModelTable& table, bool held_out,
                        const Context& context, const Notify& warn);

}  // namespace shardgp
