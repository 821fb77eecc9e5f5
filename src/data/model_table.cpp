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

ColumnSelection as_asked(ColumnSelection selection, const TableFiles& files) {
  selection.drops_missing = files.reading.drops_missing;
  selection.allows_unseen = files.allows_unseen;
  return selection;
}

}  // namespace

ModelTable::ModelTable(const TableFiles& files, const SavedModel& model, bool with_targets,
                       Team& team, const Notify& warn, std::unique_ptr<Source> source)
    : table_(source ? Table(std::move(source)) : Table(as_in_training(files, model.usage), team)),
      reader_(table_, as_asked(match_columns(table_, model, with_targets), files),
              targets_of(model)) {
  const std::string& noise = model.spec().target.noise_column;
  if (!noise.empty() && !selection().has_noise) {
    warn(
        fmt::format("{} has no column {}, so every row gets the training rows' mean noise variance",
                    table_.title(), shown(noise)));
  }
  const std::string& offset = model.spec().target.offset_column;
  if (!offset.empty() && !selection().has_offset) {
    warn(fmt::format(
        "{} has no column {}, so every row gets the offset 0, which is an exposure of 1",
        table_.title(), shown(offset)));
  }
  table_.count_rows(team);
  warn_of_some(table_.omissions().warnings, warn);
}

Index ModelTable::count_dropped(Team& team, const Notify& warn) const {
  const Index dropped = team.total(reader_.dropped());
  if (dropped == table_.rows())
    fail(Fault::data, "every row of {} has a missing value", table_.title());
  if (dropped > 0) {
    warn(fmt::format("{} of the {} rows of {} have missing values, and are skipped", dropped,
                     table_.rows(), table_.title()));
  }
  if (const Index unseen = team.total(reader_.unseen()); unseen > 0) {
    warn(fmt::format("{} of the {} rows of {} have a level that the model was not trained on",
                     unseen, table_.rows(), table_.title()));
  }
  if (const Index unmarked = team.total(reader_.unmarked()); unmarked > 0) {
    warn(fmt::format(
        "{} of the {} rows of {} lack a number that every training row had; it is filled with its "
        "mean, and the error bars do not allow for that",
        unmarked, table_.rows(), table_.title()));
  }
  return dropped;
}

}  // namespace shardgp
