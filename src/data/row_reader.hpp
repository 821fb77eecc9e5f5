#pragma once

#include "data/selection.hpp"

namespace shardgp {

/// Reads a table's rows as a model takes them: checked, and with categories as features.
class RowReader {
 public:
  /// A target that has labels takes no others. `table` must outlive the reader.
  RowReader(Table& table, ColumnSelection selection, std::vector<Target> targets = {});

  [[nodiscard]] const ColumnSelection& selection() const { return selection_; }
  [[nodiscard]] const LabelCodes& words() const { return words_; }
  /// How many rows have been left out for their missing values.
  [[nodiscard]] Index dropped() const { return dropped_; }

  /// The rows have their numbers in the table, and last until the next call.
  Chunk& read(RowRange range);

  /// Reads this rank's share, a chunk at a time, for as long as `visit` returns true. Collective.
  void read_share(Team& team, const std::function<bool(Chunk&)>& visit);

 private:
  void encode();
  double level_of(Index input, Index row);
  void check_targets(const Chunk& rows);
  [[noreturn]] void refuse(const Field& field, Index row, double value, const std::string& cause);

  Table& table_;
  ColumnSelection selection_;
  std::vector<Target> targets_;
  std::map<std::size_t, std::map<double, Index>> levels_;  // of each category, by their codes
  LabelCodes words_;
  Chunk raw_;
  Chunk encoded_;
  Index dropped_ = 0;
};

/// Each of a model's targets.
std::vector<Target> targets_of(const SavedModel& model);

}  // namespace shardgp
