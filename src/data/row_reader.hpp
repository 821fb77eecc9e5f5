#pragma once

#include "data/selection.hpp"

namespace shardgp {

/// Reads a table's rows in the form that a model takes: checked, and with categories one-hot
/// encoded.
class RowReader {
 public:
  /// If one of the `targets` already has labels, any other label in its column is refused. `table`
  /// must outlive the reader.
  RowReader(Table& table, ColumnSelection selection, std::vector<Target> targets = {});

  [[nodiscard]] const ColumnSelection& selection() const { return selection_; }
  [[nodiscard]] const LabelCodes& words() const { return words_; }
  /// Returns how many rows have been left out so far for a missing value or a weight of 0.
  [[nodiscard]] Index dropped() const { return dropped_; }
  /// Warns if any rows so far had an unseen level, or lacked a number for which the model has no
  /// indicator. Collective.
  void warn_of_guesses(Team& team, const Notify& warn) const;

  /// Reads the rows in `range`. The chunk holds their row numbers in the table, and is valid until
  /// the next call.
  Chunk& read(RowRange range);

  /// Reads this rank's share, a chunk at a time, for as long as `visit` returns true. Collective.
  void read_share(Team& team, const std::function<bool(Chunk&)>& visit);

 private:
  bool keeps_row(Index i);
  void encode();
  double level_of(Index input, Index row);
  void check_targets(const Chunk& rows);
  [[noreturn]] void refuse(const Field& field, Index row, double value, const std::string& cause);

  Table& table_;
  ColumnSelection selection_;
  std::vector<Target> targets_;
  // For each categorical input, this maps a label's code to the index of its level.
  std::map<std::size_t, std::map<double, Index>> levels_;
  LabelCodes words_;
  Chunk raw_;
  Chunk encoded_;
  Index dropped_ = 0;
  Index unmarked_ = 0;
  Index unseen_ = 0;
};

/// Returns the `Target` of each of a model's targets.
std::vector<Target> targets_of(const SavedModel& model);

}  // namespace shardgp
