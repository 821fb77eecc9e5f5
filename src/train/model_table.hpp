#pragma once

#include "train/selection.hpp"

namespace shardgp {

/// A table, opened for a trained model: its columns are matched and its rows counted.
class ModelTable {
 public:
  /// Collective. `model` must outlive it.
  ModelTable(const TableFiles& files, const SavedModel& model, bool with_targets, Team& team,
             const Notify& warn);

  [[nodiscard]] Index rows() const { return table_.rows(); }
  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] std::string title() const { return table_.title(); }
  std::string locate(Index row) { return table_.locate(row); }

  /// Reads and checks some rows. They are valid until the next call.
  const Chunk& read(RowRange range);

 private:
  const SavedModel& model_;
  Table table_;
  Selection selection_;
  Chunk chunk_;
  Words words_;
};

}  // namespace shardgp
