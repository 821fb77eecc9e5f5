#include "analysis/table_scores.hpp"

#include "analysis/extrapolation.hpp"
#include "core/bytes.hpp"
#include "data/training_data.hpp"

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

}  // namespace

TableScores score_table(const LoadedModel& model, ModelTable& table, bool held_out,
                        const Context& context, const Notify& warn) {
  Team& team = context.team;
  const RowUsage& usage = model.usage;
  check_holdout(model, table.table(), held_out, warn);
  TableScores result;
  result.title = table.table().title();
  result.selection = table.selection();
  for (const auto& predictor : model.predictors)
    result.scores.push_back(Scores::of(*predictor, ScoreSet::full));

  constexpr Index sample_rows = 1000;
  const Index rows = table.table().rows();
  const Sampler sampler(rows, held_out ? sample_rows * rows / usage.held_out : sample_rows,
                        {0, Stream::report});
  ExtrapolationCheck extrapolation(model);
  std::string cells;
  std::string numbers;
  table.reader().read_share(team, [&](Chunk& chunk) {
    if (held_out) keep_sample(chunk, holdout_sampler(usage));
    result.rows += chunk.count();
    extrapolation.add(chunk);
    for (std::size_t t = 0; t < result.scores.size(); ++t)
      result.scores[t]->add(chunk, result.selection.placement(t), context.threads);
    keep_sample(chunk, sampler);
    cells += bytes_of(*chunk.cells);
    numbers += bytes_of(chunk.number);
    return true;
  });

  result.rows = team.total(result.rows);
  result.dropped = table.count_dropped(team, warn);
  result.extrapolation = extrapolation.conclude(table.table(), team);
  for (const auto& scores : result.scores) scores->sum_over(team);
  Chunk& sample = result.sample;
  sample.number = from_bytes<Index>(team.concatenate(numbers));
  sample.shape(result.selection.width(), sample.count());
  std::ranges::copy(from_bytes<double>(team.concatenate(cells)), (*sample.cells).data());
  (*sample.weight).setOnes();
  return result;
}

}  // namespace shardgp
