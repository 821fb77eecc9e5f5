#include "analysis/predictions.hpp"

#include "analysis/extrapolation.hpp"
#include "analysis/grid.hpp"
#include "analysis/kept_columns.hpp"
#include "job/run_files.hpp"
#include "methods/verdict.hpp"
#include "metrics/scores.hpp"
#include "writers/parallel_writer.hpp"

namespace shardgp {
namespace {

// Some output columns of one target, and the function that computes them as rows × columns.
struct OutputGroup {
  std::size_t target;
  std::vector<OutputColumn> columns;
  std::function<Matrix(const Chunk&, TargetColumns)> make;
};

Index write_groups(const LoadedModel& model, TableFiles files, const OutputFile& output,
                   const std::vector<OutputGroup>& groups, const Context& context,
                   const Notify& warn) {
  Team& team = context.team;
  team.leader([&] { check_output(output.path, files.all()); });
  files.reading.keeps_empty_rows = true;
  ModelTable table(files, model, WantedTargets::none, team, warn,
                   output.grid.empty() ? nullptr : grid_source(output.grid));
  std::vector<OutputColumn> results;
  for (const OutputGroup& group : groups)
    results.insert(results.end(), group.columns.begin(), group.columns.end());
  // In a table, a grid's points need their coordinates beside them.
  const bool is_gridded = !output.grid.empty() && TableWriter::is_netcdf(output.path);
  const Names copied = output.grid.empty() || is_gridded ? output.kept : table.table().names();
  KeptColumns kept(table.table(), copied, TableWriter::is_text(output.path));
  const std::vector<OutputColumn> columns = kept.before(results);

  ExtrapolationCheck extrapolation(model);
  Chunk rows;
  const auto prepare = [&](RowRange range) {
    team.each([&] { rows = range.count > 0 ? table.reader().read(range) : Chunk(); });
    model.fetch_for(rows, context);
  };
  const auto produce = [&](RowRange range) {
    extrapolation.add(rows);
    Matrix cells = Matrix::Constant(std::ssize(columns), range.count, NAN);
    Index at = kept.count();
    if (at > 0) cells.topRows(at) = kept.read(range);
    for (const OutputGroup& group : groups) {
      const Matrix made = group.make(rows, table.selection().placement(group.target));
      for (Index i = 0; i < rows.count(); ++i)
        cells.col(rows.number[i] - range.first).segment(at, made.cols()) = made.row(i);
      at += made.cols();
    }
    return cells;
  };
  const auto writer = is_gridded ? TableWriter::on_grid(output.path, columns, output.grid)
                                 : TableWriter::to(output.path, columns, warn);
  write_in_rounds(table.table().rows(),
                  rows_per_chunk(table.selection().width() + std::ssize(columns)), team, *writer,
                  produce, prepare);
  table.count_dropped(team, warn);
  warn_of_constant_targets(model, warn);
  if (const std::string finding = extrapolation.conclude(table.table(), team); !finding.empty())
    warn(finding);
  return table.table().rows();
}

OutputGroup numbers_of(const LoadedModel& model, std::size_t t, int threads) {
  OutputGroup group{t, {}, [&model, t, threads](const Chunk& rows, TargetColumns placement) {
                      return model.predictor(t).predict(rows, placement, true, threads).numbers;
                    }};
  for (const char* name : {"mean", "variance", "lower", "upper", "latent_mean", "latent_variance"})
    group.columns.push_back({model.prefix(t) + name});
  return group;
}

// Returns a classifier's columns: the most probable label and the probability of each class. The
// labels are added to `words`.
OutputGroup classes_of(const LoadedModel& model, std::size_t t, int threads, LabelCodes& words) {
  const Target& target = model.spec(t).target;
  OutputGroup group{
      t, {}, [&model, &target, t, threads](const Chunk& rows, TargetColumns placement) {
        const Predictions found = model.predictor(t).predict(rows, placement, true, threads);
        Matrix cells(rows.count(), 1 + found.numbers.cols());
        cells.rightCols(found.numbers.cols()) = found.numbers;
        for (Index i = 0; i < rows.count(); ++i)
          cells(i, 0) = target.codes[most_probable(found, i)];
        return cells;
      }};
  const auto is_word = [&](const std::string& label) { return words.is_word(words.code(label)); };
  const bool has_words = std::ranges::count_if(target.labels, is_word) > 0;
  group.columns.push_back({model.prefix(t) + "label", has_words ? &words : nullptr});
  for (const std::string& label : target.labels)
    group.columns.push_back({model.prefix(t) + "p_" + label});
  return group;
}

OutputGroup gradients_of(const LoadedModel& model, std::size_t t, int threads) {
  model.predictor(t).require_numbers("--gradient");
  OutputGroup group{t, {}, {}};
  std::vector<Index> features;
  for (const char* moment : {"mean", "variance"}) {
    features.clear();
    for (const Input& input : model.inputs) {
      if (input.is_category()) continue;
      features.push_back(input.first);
      group.columns.push_back(
          {fmt::format("{}{}_gradient_{}", model.prefix(t), moment, input.column)});
    }
  }
  group.make = [&model, t, features, threads](const Chunk& rows, TargetColumns placement) {
    const InputGradients found = model.predictor(t).gradients(rows, threads, placement);
    Matrix cells(rows.count(), 2 * features.size());
    cells << found.mean(Eigen::indexing::all, features),
        found.variance(Eigen::indexing::all, features);
    return cells;
  };
  return group;
}

OutputGroup draws_of(const LoadedModel& model, std::size_t t, const Sampling& sampling,
                     const Context& context) {
  if (sampling.latent) model.predictor(t).require_numbers("--latent");
  const std::shared_ptr<const FunctionDraws> draws =
      model.predictor(t).draw({0, sampling.draws}, context.seed, t);
  OutputGroup group{
      t, {}, [=, threads = context.threads](const Chunk& rows, TargetColumns placement) {
        if (sampling.latent) return draws->latent(rows, threads, placement);
        const std::vector<Matrix> parts = draws->response(rows, threads, placement);
        Matrix cells(rows.count(), sampling.draws * std::ssize(parts));
        for (Index c = 0; c < std::ssize(parts); ++c)
          cells.middleCols(c * sampling.draws, sampling.draws) = parts[c];
        return cells;
      }};
  Names kinds;
  for (const std::string& label : model.spec(t).target.labels) kinds.push_back("p_" + label + '_');
  if (kinds.empty()) kinds.emplace_back();
  for (const std::string& kind : kinds) {
    for (Index j = 1; j <= sampling.draws; ++j)
      group.columns.push_back({fmt::format("{}{}draw{}", model.prefix(t), kind, j)});
  }
  return group;
}

}  // namespace

Index write_predictions(const LoadedModel& model, const TableFiles& files, const OutputFile& output,
                        bool gradient, const Context& context, const Notify& warn) {
  LabelCodes labels;
  std::vector<OutputGroup> groups;
  for (std::size_t t = 0; t < model.targets.size(); ++t) {
    const bool is_classifier = !model.spec(t).target.labels.empty();
    groups.push_back(is_classifier ? classes_of(model, t, context.threads, labels)
                                   : numbers_of(model, t, context.threads));
    if (gradient) groups.push_back(gradients_of(model, t, context.threads));
  }
  return write_groups(model, files, output, groups, context, warn);
}

Index write_draws(const LoadedModel& model, const TableFiles& files, const OutputFile& output,
                  const Sampling& sampling, const Context& context, const Notify& warn) {
  std::vector<OutputGroup> groups;
  context.team.each([&] {
    for (std::size_t t = 0; t < model.targets.size(); ++t)
      groups.push_back(draws_of(model, t, sampling, context));
  });
  return write_groups(model, files, output, groups, context, warn);
}

}  // namespace shardgp
