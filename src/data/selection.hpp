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
  /// Whether a row that lacks only some of its targets is used, unless `drops_missing` is set.
  bool takes_empty_cells = false;

  /// Returns the `fields`, each with `gaps` set if it may have missing values.
  [[nodiscard]] std::vector<Field> fields_with_gaps() const;
  /// Returns whether a row that was read with those fields is used. It is not if it has no target,
  /// a weight of 0, or a missing value that is neither imputed nor an empty cell of a target.
  [[nodiscard]] bool is_used(const Chunk& rows, Index i) const;
  [[nodiscard]] bool keeps_empty_cells() const { return takes_empty_cells && !drops_missing; }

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

/// Which of a model's targets a table must have. With `some`, one is enough. With
/// `all_with_weights` it must also have the column of weights, if training had one.
enum class WantedTargets { none, some, all, all_with_weights };

/// Like `match_inputs`, but also finds the `wanted` targets, and the columns of known noise and of
/// the offset. Without any target, those two columns are optional.
ColumnSelection match_columns(const Table& table, const SavedModel& model, WantedTargets wanted);

}  // namespace shardgp
