#pragma once

#include "data/options.hpp"
#include "model/saved_model.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// The columns of a table that a model uses, and where they go in a chunk: first the features that
/// encode the inputs, then the targets, then any known noise.
struct ColumnSelection {
  /// The columns to read, in that order. An input has one field, however many features encode it.
  std::vector<Field> fields;
  std::vector<Input> inputs;
  Names targets;
  bool has_noise = false;
  Support support = Support::real;
  bool drops_missing = false;

  /// Returns the features' names. A categorical input has one feature per level, called
  /// COLUMN=LEVEL.
  [[nodiscard]] Names features() const;
  [[nodiscard]] Index feature_count() const { return inputs.back().first + inputs.back().width(); }
  [[nodiscard]] Index width() const {
    return feature_count() + std::ssize(fields) - std::ssize(inputs);
  }
  [[nodiscard]] TargetColumns placement(std::size_t target) const;
  /// Returns the field at position `place` in a chunk, which must be a target or the noise.
  [[nodiscard]] const Field& field_at(Index place) const {
    return *(fields.end() - (width() - place));
  }

  /// Sets the inputs, which must have all their levels, and assigns the positions of their
  /// features.
  void set_inputs(std::vector<Input> all);
};

/// Selects the columns for training, following `--target`, `--features`, `--ignore` and
/// `--categorical`. Categorical inputs get their levels later.
ColumnSelection choose_columns(const Table& table, const DataOptions& options, const Design& design,
                               const Notify& notice);

/// Finds a trained model's inputs among the table's columns, which may be in any order. A table
/// without a header must have either exactly these columns or all those of the training table.
ColumnSelection match_inputs(const Table& table, const SavedModel& model);

/// Like `match_inputs`, but also finds the column of known noise and, if `with_targets` is true,
/// the targets. Without the targets, the noise column is optional.
ColumnSelection match_columns(const Table& table, const SavedModel& model, bool with_targets);

}  // namespace shardgp
