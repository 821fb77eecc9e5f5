#pragma once

#include "data/options.hpp"
#include "model/saved_model.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// The columns of a table that a model uses, and where they go in a chunk: first the features that
/// encode the inputs, then the targets, and then any known noise, offset and weight.
struct ColumnSelection {
  /// The columns to read, in that order. An input has one field, however many features encode it.
  std::vector<Field> fields;
  std::vector<Input> inputs;
  Names targets;
  bool has_noise = false;
  bool has_offset = false;
  bool has_weights = false;
  Support support = Support::real;
  bool drops_missing = false;
  bool imputes = false;  ///< Whether missing inputs are filled in. Their rows are then not dropped.
  bool allows_unseen = false;

  /// Returns the `fields`, each with `gaps` set if it may have missing values.
  [[nodiscard]] std::vector<Field> fields_with_gaps() const;
  /// Returns whether a row that was read with those fields is used. It is not if it has a missing
  /// value that is not imputed, or a weight of 0.
  [[nodiscard]] bool is_used(const Chunk& rows, Index i) const {
    const auto needed = (*rows.cells).col(i).tail(fields.size() - (imputes ? inputs.size() : 0));
    return !needed.hasNaN() && !(has_weights && needed[needed.size() - 1] == 0);
  }

  /// Returns the features' names. A categorical input has one feature per level, called
  /// COLUMN=LEVEL.
  [[nodiscard]] Names features() const;
  [[nodiscard]] Index feature_count() const { return inputs.back().first + inputs.back().width(); }
  [[nodiscard]] Index width() const {
    return feature_count() + std::ssize(fields) - std::ssize(inputs);
  }
  [[nodiscard]] TargetColumns placement(std::size_t target) const;
  /// Returns the field at position `place` in a chunk, which must come after the features.
  [[nodiscard]] const Field& field_at(Index place) const {
    return *(fields.end() - (width() - place));
  }

  /// Sets the inputs, which must have all their levels, and assigns the positions of their
  /// features.
  void set_inputs(std::vector<Input> all);
};

/// Returns the columns that the `items` of an option name. Refuses an item that names none.
std::vector<std::size_t> find_columns(const Table& table, const Names& items, const char* option);

/// Selects the columns for training, following `--target`, `--features`, `--ignore` and
/// `--categorical`. Categorical inputs get their levels later.
ColumnSelection choose_columns(const Table& table, const DataOptions& options, const Design& design,
                               const Notify& notice);

/// Finds a trained model's inputs among the table's columns, which may be in any order. A table
/// without a header must have either exactly these columns or all those of the training table.
ColumnSelection match_inputs(const Table& table, const SavedModel& model);

/// Like `match_inputs`, but also finds the columns of known noise and of the offset and, if
/// `with_targets` is true, the targets. Without the targets, those two columns are optional.
ColumnSelection match_columns(const Table& table, const SavedModel& model, bool with_targets);

}  // namespace shardgp
