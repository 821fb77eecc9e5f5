#include "analysis/table_scores.hpp"

#include <numeric>

#include "analysis/extrapolation.hpp"
#include "analysis/training_rows.hpp"
#include "core/bytes.hpp"
#include "data/target_rows.hpp"
#include "data/training_data.hpp"
#include "metrics/residuals.hpp"

namespace shardgp {
namespace {

void check_holdout(const LoadedModel& model, const Table& table, bool held_out,
                   const Notify& warn) {
  const RowUsage& usage = model.usage;
  if (held_out && usage.held_out == 0)
    fail(Fault::options, "--held-out needs a model that was trained with --holdout");
  if (held_out && table.rows() != usage.table_rows) {
    fail(Fault::data, "--held-out needs the training table, which had {} rows, and {} has {}",
         usage.table_rows, table.title(), table.rows());
  }
  if (!held_out && usage.held_out > 0 && table.rows() == usage.table_rows) {
    warn(
        fmt::format("if {} is the training table, add --held-out to score only the rows that "
                    "training never saw",
                    table.title()));
  }
}

// Joins the columns, of `height` numbers each, that the ranks hold as bytes. Collective.
Matrix columns_of_all(const std::string& mine, Index height, Team& team) {
  return matrix_from_bytes(team.concatenate(mine), height);
}

}  // namespace

std::vector<std::size_t> TableScores::scored_targets() const {
  std::vector<std::size_t> found;
  for (std::size_t t = 0; t < cells.size(); ++t) {
    if (cells[t] > 0) found.push_back(t);
  }
  return found;
}

Chunk TableScores::sample_of(std::size_t target) const {
  TargetColumns columns{.target = selection.placement(target).target};
  return rows_with_value(sample, selection.feature_count(), columns);
}

TableScorer::TableScorer(const SavedModel& model, const ColumnSelection& selection, int threads)
    : threads_(threads), predictions_(model.targets.size()) {
  result_.selection = selection;
  result_.cells.resize(model.targets.size());
  for (const Target& target : targets_of(model))
    result_.scores.push_back(Scores::of(target, ScoreSet::full));
}

void TableScorer::add(const Predictors& predictors, const Chunk& rows, const Sampler& sampler) {
  result_.rows += rows.count();
  const ColumnSelection& selection = result_.selection;
  Chunk some = rows;
  keep_sample(some, sampler);
  cells_ += bytes_of(*some.cells);
  for (std::size_t t = 0; t < predictors.size(); ++t) {
    const MarginalPredictor& predictor = *predictors[t];
    const auto score = [&](const Chunk& own, TargetColumns columns) {
      result_.scores[t]->add(predictor, own, columns, threads_);
      result_.cells[t] += static_cast<double>(own.count());
    };
    const auto keep = [&](const Chunk& own, TargetColumns columns) {
      const Predictions found = predictor.predict(own, columns, true, threads_);
      Matrix both(TableScores::z_column + 1, own.count());
      both << found.numbers.transpose(),
          residuals(predictor, own, columns, found, threads_).standardised.transpose();
      predictions_[t] += bytes_of(both);
    };
    with_values(rows, selection.feature_count(), selection.placement(t), score);
    if (predictor.spec().target.labels.empty())
      with_values(some, selection.feature_count(), selection.placement(t), keep);
  }
}

TableScores TableScorer::conclude(Team& team) {
  result_.rows = team.total(result_.rows);
  team.sum(result_.cells);
  for (const auto& scores : result_.scores) scores->sum_over(team);
  const Matrix cells = columns_of_all(cells_, result_.selection.width(), team);
  Chunk& sample = result_.sample;
  sample.shape(cells.rows(), cells.cols());
  *sample.cells = cells;
  (*sample.weight).setOnes();
  std::iota(sample.number.begin(), sample.number.end(), 0);
  for (const std::string& mine : predictions_) {
    result_.sample_predictions.emplace_back(
        columns_of_all(mine, TableScores::z_column + 1, team).transpose());
  }
  return std::move(result_);
}

TableScores score_table(const LoadedModel& model, ModelTable& table, bool held_out,
                        const Context& context, const Notify& warn) {
  Team& team = context.team;
  const RowUsage& usage = model.usage;
  check_holdout(model, table.table(), held_out, warn);
  const Index rows = table.table().rows();
  const Sampler sampler(rows, TableScores::sample_rows * rows / (held_out ? usage.held_out : rows),
                        KeyedRandom(0, Stream::report));
  const bool may_be_training = !held_out && (usage.held_out == 0 || rows == usage.table_rows) &&
                               rows >= model.rows && rows <= usage.table_rows;

  const Predictors predictors(model.predictors.begin(), model.predictors.end());
  TableScorer scorer(model, table.selection(), context.threads);
  ExtrapolationCheck extrapolation(model);
  TrainingRowsCheck training(model, table.selection());
  const RowRange share = table.table().share(team);
  Index done = 0;
  const auto next = [&]() -> const Chunk* {
    const Index count = std::min(rows_per_chunk(table.selection().width()), share.count - done);
    if (count == 0) return nullptr;
    Chunk& chunk = table.reader().read({share.first + std::exchange(done, done + count), count});
    if (held_out) keep_sample(chunk, holdout_sampler(usage));
    return &chunk;
  };
  for_each_to_predict(predictors, context, next, [&](const Chunk& chunk) {
    if (may_be_training) training.add(chunk);
    extrapolation.add(chunk);
    scorer.add(predictors, chunk, sampler);
  });

  TableScores result = scorer.conclude(team);
  result.title = table.table().title();
  result.dropped = table.count_dropped(team, warn);
  result.extrapolation = extrapolation.conclude(table.table(), team);
  result.has_training_rows = training.conclude(team);
  return result;
}

}  // namespace shardgp
