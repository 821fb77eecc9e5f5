#pragma once

#include "data/row_reader.hpp"
#include "data/shard.hpp"

namespace shardgp {

/// A table opened for use with a trained model. Its columns are matched to the model's, and its
/// rows are counted.
class ModelTable {
 public:
  /// Opens `source`, or the `files` if that is null. The date format and the marks for missing
  /// values that were used in training also apply here. Collective.
  ModelTable(const TableFiles& files, const SavedModel& model, WantedTargets wanted, Team& team,
             const Notify& warn, std::unique_ptr<Source> source = nullptr);

  Table& table() { return table_; }
  RowReader& reader() { return reader_; }
  [[nodiscard]] const ColumnSelection& selection() const { return reader_.selection(); }

  /// Returns the number of rows that were dropped for missing values, and warns of those and of
  /// other rows that the model could not take as they are. Call it after all reading. Collective.
  Index count_dropped(Team& team, const Notify& warn) const;

  /// Reads this rank's share of the rows, and gives the warnings of `count_dropped`. Collective.
  std::unique_ptr<Shard> read_shard(const Storage& storage, Team& team, const Notify& warn);

 private:
  Table table_;
  RowReader reader_;
};

}  // namespace shardgp
