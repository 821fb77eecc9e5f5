#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"
#include "metrics/scores.hpp"

namespace shardgp {

/// How a model does on rows whose targets are known. It is the same on all ranks.
struct TableScores {
  std::string title;  ///< of the table
  Index rows = 0;
  Index dropped = 0;
  std::vector<std::unique_ptr<Scores>> scores;  ///< of each target
  std::string extrapolation;                    ///< a sentence, if some rows are far from the data
  ColumnSelection selection;
  Chunk sample;  ///< about a thousand of the rows, from all over the table
};

/// Collective. With `held_out`, `table` must be the training table, and only the rows that
/// `--holdout` kept from training count.
TableScores score_table(const LoadedModel& model, ModelTable& table, bool held_out,
                        const Context& context, const Notify& warn);

}  // namespace shardgp
