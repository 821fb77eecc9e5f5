#include "data/training_data.hpp"

#include "core/bytes.hpp"
#include "data/extremes.hpp"
#include "data/labels.hpp"
#include "data/omissions.hpp"
#include "data/scaling.hpp"

namespace shardgp {
namespace {

const std::string& name_at(const Table& table, const ColumnSelection& selection, Index place) {
  return table.names()[selection.field_at(place).column];
}

// Warns of undeclared missing values among the inputs and targets that are numbers. Collective.
void warn_of_extremes(const TrainingData& data, Team& team, const Notify& warn) {
  const ColumnSelection& selection = data.selection;
  std::vector<std::pair<Index, std::string>> columns;
  for (const Input& input : selection.inputs) {
    if (!input.is_category() && input.kind != Input::Kind::date)
      columns.emplace_back(input.first, input.column);
  }
  for (std::size_t t = 0; t < selection.targets.size() && !is_categorical(selection.support); ++t)
    columns.emplace_back(selection.placement(t).target, selection.targets[t]);
  std::vector<Extremes> extremes(columns.size());
  for (const Shard* shard : {data.shard.get(), data.held_out.get()}) {
    if (shard == nullptr) continue;
    for_each_chunk(*shard, team, [&](const Chunk& rows) {
      for (Index i = 0; i < rows.count(); ++i) {
        for (std::size_t c = 0; c < columns.size(); ++c)
          extremes[c].add(rows.cells(columns[c].first, i));
      }
    });
  }
  merge_over(team, extremes);
  Names warnings;
  for (std::size_t c = 0; c < columns.size(); ++c)
    std::ranges::move(extremes[c].warnings(columns[c].second), std::back_inserter(warnings));
  warn_of_some(warnings, warn);
}

// Returns the targets with only the fields that need no data: name, transform, noise and offset.
std::vector<Target> outline_targets(const Table& table, const ColumnSelection& selection,
                                    const DataOptions& options, const Design& design) {
  const Names& transforms = options.transforms;
  if (transforms.size() != 1 && transforms.size() != selection.targets.size()) {
    fail(Fault::options, "--transform has {} words for {} targets; give one, or one for each",
         transforms.size(), selection.targets.size());
  }
  std::vector<Target> targets(selection.targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets[i].name = selection.targets[i];
    targets[i].log = transforms[i % transforms.size()] == "log";
    const TargetColumns at = selection.placement(i);
    if (selection.has_offset) targets[i].offset_column = name_at(table, selection, at.offset);
    if (!selection.has_noise) continue;
    targets[i].noise_column = name_at(table, selection, at.noise);
    targets[i].noise_is_sd =
        noise_column(Expression::parse("--likelihood", design.likelihood)).holds_sd;
  }
  return targets;
}

// Returns an upper bound on the number of rows in `share` that are kept out of training.
Index most_held_out(RowRange share, const DataOptions& options, const RowUsage& usage) {
  if (!options.sets_aside) {
    const double part = static_cast<double>(share.count) / static_cast<double>(usage.table_rows);
    return static_cast<Index>(part * static_cast<double>(usage.held_out)) + 3;
  }
  Index count = 0;
  for (Index row = share.first; row < share.end(); ++row) count += options.sets_aside(row) ? 1 : 0;
  return count;
}

// Keeps either the held-out rows of a chunk, or its training rows.
void keep_part(Chunk& rows, const DataOptions& options, const RowUsage& usage, bool held_out) {
  if (!options.sets_aside) return keep_sample(rows, holdout_sampler(usage), held_out);
  rows.keep([&](Index i) { return options.sets_aside(rows.number[i]) == held_out; });
}

// Fills the shards. For a classifier it also finds the class labels, unless `model` supplies them.
void read_rows(Table& table, TrainingData& data, const DataOptions& options, const Storage& storage,
               const SavedModel* model, Team& team, const Notify& warn) {
  const ColumnSelection& selection = data.selection;
  const Index share = table.share(team).count;
  data.shard = std::make_shared<Shard>(selection.width(), share, storage, team);
  if (data.usage.held_out > 0 || options.sets_aside) {
    const Index most_held = most_held_out(table.share(team), options, data.usage);
    data.held_out = std::make_unique<Shard>(selection.width(), most_held, storage.part(4), team);
  }
  const bool finds_labels = is_categorical(selection.support) && model == nullptr;
  std::vector tallies(finds_labels ? data.targets.size() : 0,
                      LabelTally(selection.support == Support::two_classes ? 2 : most_classes));
  RowReader reader(table, selection, model != nullptr ? targets_of(*model) : data.targets);
  reader.read_share(team, [&](Chunk& rows) {
    bool within_limit = true;
    for (std::size_t t = 0; t < tallies.size(); ++t)
      within_limit &= tallies[t].add(rows, selection.placement(t).target, reader.words());
    if (data.held_out) {
      Chunk held = rows;
      keep_part(held, options, data.usage, true);
      keep_part(rows, options, data.usage, false);
      data.held_out->add(*held.cells);
    }
    data.shard->add(*rows.cells);
    return within_limit;
  });
  for (std::size_t t = 0; t < tallies.size(); ++t)
    tallies[t].settle(data.targets[t], selection.field_at(selection.placement(t).target).column,
                      table, team);
  reader.warn_of_guesses(team, warn);
  data.usage.dropped = team.total(reader.dropped());
  for (Shard* shard : {data.shard.get(), data.held_out.get()}) {
    if (shard == nullptr) continue;
    shard->seal(team);
    if (shard->table_rows() == 0 && (shard == data.shard.get() || options.holdout)) {
      fail(Fault::data,
           "every {}row of {} has a missing value{}; 'shardgp inspect' counts them by column",
           shard == data.shard.get() ? "" : "held-out ", table.title(),
           selection.has_weights ? " or a weight of 0" : "");
    }
  }
}

// Says which targets lack values in some training rows.
void announce_empty_cells(const TrainingData& data, const Notify& notice) {
  Names gappy;
  Index empty = 0;
  for (const Target& target : data.targets) {
    if (target.rows < data.rows()) gappy.push_back(target.name);
    empty += data.rows() - target.rows;
  }
  if (empty == 0) return;
  notice(fmt::format("Leaving out {} of {}. The other targets of those rows are used.",
                     count_of(empty, "empty cell"), some_of(gappy)));
}

}  // namespace

Index held_out_rows(const DataOptions& options, Index rows) {
  if (!options.holdout) return 0;
  const Index count =
      std::max<Index>(1, std::llround(*options.holdout * static_cast<double>(rows)));
  if (count >= rows) fail(Fault::options, "--holdout leaves none of the {} rows to train on", rows);
  return count;
}

TrainingData load_training_data(Table& table, const ColumnSelection& selection,
                                const DataOptions& options, const Design& design,
                                const Storage& storage, const SavedModel* model,
                                const Context& context, const Notify& notice, const Notify& warn) {
  Team& team = context.team;
  TrainingData data;
  data.selection = selection;
  data.columns = table.names();
  data.usage = {table.rows(),
                0,
                held_out_rows(options, table.rows()),
                static_cast<Index>(context.seed),
                table.spell_out(options.files.reading.missing, warn),
                options.files.reading.date_format,
                selection.imputes};
  if (selection.has_weights)
    data.usage.weight_column = name_at(table, selection, selection.placement(0).weight);
  data.targets = outline_targets(table, selection, options, design);
  read_rows(table, data, options, storage, model, team, warn);
  warn_of_extremes(data, team, warn);
  if (selection.drops_missing || data.usage.dropped > 0) {
    const bool by_values = selection.drops_missing || selection.takes_empty_cells;
    notice(fmt::format("Dropped {} of {} rows for {}.", data.usage.dropped, table.rows(),
                       !selection.has_weights ? "their missing values"
                       : by_values            ? "their missing values or their weight of 0"
                                              : "their weight of 0"));
  }
  if (options.holdout)
    notice(fmt::format("Holding out {}.", count_of(data.held_out->table_rows(), "row")));

  choose_scaling(data, options, design, team, notice);
  announce_empty_cells(data, notice);
  return data;
}

}  // namespace shardgp
