#include "data/model_table.hpp"

namespace shardgp {
namespace {

TableFiles with_marks(TableFiles files, const Names& marks) {
  files.reading.missing.insert(files.reading.missing.end(), marks.begin(), marks.end());
  return files;
}

ColumnSelection dropping(ColumnSelection selection, bool drops) {
  selection.drops_missing = drops;
  return selection;
}

}  // namespace

ModelTable::ModelTable(const TableFiles& files, const SavedModel& model, bool with_targets,
                       Team& team, const Notify& warn, std::unique_ptr<Source> source)
    : table_(source ? Table(std::move(source))
                    : Table(with_marks(files, model.usage.missing), team)),
      reader_(table_,
              dropping(match_columns(table_, model, with_targets), files.reading.drops_missing),
              targets_of(model)) {
  const std::string& noise = model.spec().target.noise_column;
  if (!noise.empty() && !selection().has_noise) {
    warn(
        fmt::format("{} has no column {}, so every row gets the training rows' mean noise variance",
                    table_.title(), shown(noise)));
  }
  table_.count_rows(team);
}

Index ModelTable::count_dropped(Team& team, const Notify& warn) const {
  const Index dropped = team.total(reader_.dropped());
  if (dropped == table_.rows())
    fail(Fault::data, "every row of {} has a missing value", table_.title());
  if (dropped > 0) {
    warn(fmt::format("{} of the {} rows of {} have missing values, and are skipped", dropped,
                     table_.rows(), table_.title()));
  }
  return dropped;
}

}  // namespace shardgp
