#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"
#include "data/sampler.hpp"
#include "metrics/scores.hpp"
#include "predict/rounds.hpp"

namespace shardgp {

/// A model's scores on rows whose targets are known. They are the same on all ranks.
struct TableScores {
  /// About how many rows a report shows.
  static constexpr Index sample_rows = 1000;

  std::string title;  ///< The table's name in messages.
  Index rows = 0;
  Index dropped = 0;
  std::vector<std::unique_ptr<Scores>> scores;  ///< One for each target.
  std::vector<double> cells;                    ///< How many rows have a value of each.
  std::string extrapolation;                    ///< A warning, if some rows are far from the data.
  bool has_training_rows = false;               ///< Whether the model was trained on these rows.
  bool has_new_groups = false;  ///< Whether whole groups of rows were kept out of training.
  ColumnSelection selection;

  Chunk sample;  ///< Rows from all over the table, for the verdict and the report.
  /// For each numeric target, the predictions of those rows that have a value of it, and then their
  /// standardised errors.
  std::vector<Matrix> sample_predictions;
  static constexpr Index z_column = Predictions::column_count;

  /// Returns the targets that have a value in any row.
  [[nodiscard]] std::vector<std::size_t> scored_targets() const;
  /// Returns the rows of the sample that have a value of one target, with their features and
  /// then that value. They keep their positions in the sample as their numbers.
  [[nodiscard]] Chunk sample_of(std::size_t target) const;
};

/// Accumulates `TableScores` over chunks of rows, which different models may predict.
class TableScorer {
 public:
  TableScorer(const SavedModel& model, const ColumnSelection& selection, int threads);

  /// Scores `rows` with one predictor for each target. The `sampler` picks rows for the sample.
  void add(const Predictors& predictors, const Chunk& rows, const Sampler& sampler);
  /// Adds up the results of all ranks. Call it once. Collective.
  TableScores conclude(Team& team);

 private:
  TableScores result_;
  int threads_;
  std::string cells_;
  std::vector<std::string> predictions_;
};

/// Scores the model on `table`. With `held_out`, `table` must be the training table, and only the
/// rows that `--holdout` kept out of training are scored. Collective.
TableScores score_table(const LoadedModel& model, ModelTable& table, bool held_out,
                        const Context& context, const Notify& warn);

}  // namespace shardgp
