#include "analysis/table_scores.hpp"

#include <numeric>

#include "analysis/extrapolation.hpp"
#include "analysis/training_rows.hpp"
#include "core/bytes.hpp"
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

TableScorer::TableScorer(const SavedModel& model, const ColumnSelection& selection, int threads)
    : threads_(threads), predictions_(model.targets.size()) {
  result_.selection = selection;
  for (const Target& target : targets_of(model))
    result_.scores.push_back(Scores::of(target, ScoreSet::full));
}

void TableScorer::add(const Predictors& predictors, const Chunk& rows, const Sampler& sampler) {
  result_.rows += rows.count();
  for (std::size_t t = 0; t < predictors.size(); ++t)
    result_.scores[t]->add(*predictors[t], rows, result_.selection.placement(t), threads_);
  Chunk some = rows;
  keep_sample(some, sampler);
  cells_ += bytes_of(*some.cells);
  for (std::size_t t = 0; t < predictors.size(); ++t) {
    if (some.count() == 0 || !predictors[t]->spec().target.labels.empty()) continue;
    const TargetColumns columns = result_.selection.placement(t);
    const Predictions found = predictors[t]->predict(some, columns, true, threads_);
    Matrix both(TableScores::z_column + 1, some.count());
    both << found.numbers.transpose(),
        residuals(*predictors[t], some, columns, found, threads_).standardised.transpose();
    predictions_[t] += bytes_of(both);
  }
}

TableScores TableScorer::conclude(Team& team) {
  result_.rows = team.total(result_.rows);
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
