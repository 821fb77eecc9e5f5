#include "data/model_table.hpp"

#include "data/omissions.hpp"

namespace shardgp {
namespace {

TableFiles as_in_training(TableFiles files, const RowUsage& usage) {
  ReadOptions& reading = files.reading;
  reading.missing.insert(reading.missing.end(), usage.missing.begin(), usage.missing.end());
  if (reading.date_format.empty()) reading.date_format = usage.date_format;
  return files;
}

// Returns the marks for a table without a header, where the model's columns have other names.
Names marks_by_place(const Table& table, const ColumnSelection& selection, const SavedModel& model,
                     const TableFiles& files) {
  Names used = names_of(model.inputs);
  used.insert(used.end(), selection.targets.begin(), selection.targets.end());
  if (selection.has_noise) used.push_back(model.spec().target.noise_column);
  if (selection.has_offset) used.push_back(model.spec().target.offset_column);
  Names marks = files.reading.missing;
  const std::vector<Names> saved = marks_by_column(model.usage.missing, used);
  for (std::size_t f = 0; f < used.size(); ++f) {
    for (const std::string& mark : saved[f])
      marks.push_back(table.names()[selection.fields[f].column] + '=' + mark);
  }
  return marks;
}

RowReader reader_for(Table& table, const TableFiles& files, const SavedModel& model,
                     WantedTargets wanted) {
  ColumnSelection selection = match_columns(table, model, wanted);
  selection.drops_missing = files.reading.drops_missing;
  selection.allows_unseen = files.allows_unseen;
  std::vector<Target> found;
  for (const Target& target : targets_of(model)) {
    if (found.size() < selection.targets.size() && selection.targets[found.size()] == target.name)
      found.push_back(target);
  }
  return {table, std::move(selection), std::move(found)};
}

}  // namespace

ModelTable::ModelTable(const TableFiles& files, const SavedModel& model, WantedTargets wanted,
                       Team& team, const Notify& warn, std::unique_ptr<Source> source)
    : table_(source ? Table(std::move(source)) : Table(as_in_training(files, model.usage), team)),
      reader_(reader_for(table_, files, model, wanted)) {
  const std::string& noise = model.spec().target.noise_column;
  if (!noise.empty() && !selection().has_noise) {
    warn(
        fmt::format("{} has no column {}, so every row gets the training rows' mean noise variance",
                    table_.title(), shown(noise)));
  }
  const std::string& offset = model.spec().target.offset_column;
  if (!offset.empty() && !selection().has_offset) {
    warn(fmt::format(
        "{} has no column {}, so every row gets the offset 0{}", table_.title(), shown(offset),
        model.targets[0].fitted.gp->support() == Support::real ? ""
                                                               : ", which is an exposure of 1"));
  }
  table_.count_rows(team);
  if (!table_.has_header()) table_.set_marks(marks_by_place(table_, selection(), model, files));
  warn_of_some(table_.omissions().warnings, warn);
}

Index ModelTable::count_dropped(Team& team, const Notify& warn) const {
  const Index dropped = team.total(reader_.dropped());
  const char* const or_weight = selection().has_weights ? " or a weight of 0" : "";
  if (dropped == table_.rows())
    fail(Fault::data, "every row of {} has a missing value{}", table_.title(), or_weight);
  if (dropped > 0) {
    warn(fmt::format("{} of the {} rows of {} have missing values{}, and are skipped", dropped,
                     table_.rows(), table_.title(), or_weight));
  }
  reader_.warn_of_guesses(team, warn);
  return dropped;
}

std::unique_ptr<Shard> ModelTable::read_shard(const Storage& storage, Team& team,
                                              const Notify& warn) {
  auto shard =
      std::make_unique<Shard>(selection().width(), table_.share(team).count, storage, team);
  reader_.read_share(team, [&](const Chunk& rows) {
    shard->add(*rows.cells);
    return true;
  });
  count_dropped(team, warn);
  shard->seal(team);
  return shard;
}

}  // namespace shardgp
