#pragma once

#include "data/row_reader.hpp"

namespace shardgp {

/// A table, opened for a trained model: its columns are matched and its rows counted.
class ModelTable {
 public:
  /// Opens `source`, or else the `files`. Collective. What marked a missing value in training does
  /// so here too.
  ModelTable(const TableFiles& files, const SavedModel& model, bool with_targets, Team& team,
             const Notify& warn, std::unique_ptr<Source> source = nullptr);

  Table& table() { return table_; }
  RowReader& reader() { return reader_; }
  [[nodiscard]] const ColumnSelection& selection() const { return reader_.selection(); }

  /// Collective, after all reading. Says how many rows were dropped, and returns that.
  Index count_dropped(Team& team, const Notify& warn) const;

 private:
  Table table_;
  RowReader reader_;
};

}  // namespace shardgp
