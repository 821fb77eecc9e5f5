#include "analysis/assessment.hpp"

#include "analysis/extrapolation.hpp"
#include "core/bytes.hpp"
#include "data/training_data.hpp"

namespace shardgp {
namespace {

void check_holdout(const Surrogate& surrogate, const Table& table, bool held_out) {
  const Intake& intake = surrogate.model.intake;
  if (held_out && intake.held_out == 0)
    fail(Fault::options, "--held-out needs a model that was trained with --holdout");
  if (held_out && table.rows() != intake.table_rows) {
    fail(Fault::data, "--held-out needs the training table, which had {} rows, and {} has {}",
         intake.table_rows, table.title(), table.rows());
  }
  if (!held_out && intake.held_out > 0 && table.rows() == intake.table_rows) {
    surrogate.warn(
        fmt::format("if {} is the training table, add --held-out to score only the rows that "
                    "training never saw",
                    table.title()));
  }
}

}  // namespace

Assessment assess(const Surrogate& surrogate, const TableFiles& files, bool held_out) {
  Team& team = surrogate.team;
  const Intake& intake = surrogate.model.intake;
  ModelTable table(files, surrogate.model, true, team, surrogate.warn);
  check_holdout(surrogate, table.table(), held_out);
  Assessment result;
  result.title = table.table().title();
  result.selection = table.selection();
  for (const Posterior& posterior : surrogate.posteriors)
    result.scores.push_back(Scores::of(posterior, Depth::full));

  constexpr Index sample_rows = 1000;
  const Index rows = table.table().rows();
  const Sampler sampler(rows, held_out ? sample_rows * rows / intake.held_out : sample_rows,
                        {0, Stream::report});
  RangeWatch watch(surrogate.model);
  std::string cells;
  std::string numbers;
  table.reader().read_share(team, [&](Chunk& chunk) {
    if (held_out) keep_sample(chunk, holdout_sampler(intake));
    result.rows += chunk.count();
    watch.add(chunk);
    for (std::size_t t = 0; t < result.scores.size(); ++t)
      result.scores[t]->add(chunk, result.selection.placement(t), surrogate.threads);
    keep_sample(chunk, sampler);
    cells += bytes_of(*chunk.cells);
    numbers += bytes_of(chunk.number);
    return true;
  });

  result.rows = team.total(result.rows);
  result.dropped = table.count_dropped(team, surrogate.warn);
  result.extrapolation = watch.conclude(table.table(), team);
  for (const auto& scores : result.scores) scores->sum_over(team);
  Chunk& sample = result.sample;
  sample.number = from_bytes<Index>(team.concatenate(numbers));
  sample.shape(result.selection.width(), sample.count());
  std::ranges::copy(from_bytes<double>(team.concatenate(cells)), (*sample.cells).data());
  (*sample.weight).setOnes();
  return result;
}

}  // namespace shardgp
