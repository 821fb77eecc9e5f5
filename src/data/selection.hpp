#pragma once

#include "data/options.hpp"
#include "model/saved_model.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// The columns of a table that a model uses, and where they go in a chunk: first the features that
/// the inputs become, then the targets, then any known noise.
struct ColumnSelection {
  std::vector<Field> fields;  ///< in the same order, but with one for each input
  std::vector<Input> inputs;
  Names targets;
  bool has_noise = false;
  Support support = Support::real;
  bool drops_missing = false;

  /// A category gives one called COLUMN=LEVEL for each level.
  [[nodiscard]] Names features() const;
  [[nodiscard]] Index feature_count() const { return inputs.back().first + inputs.back().width(); }
  [[nodiscard]] Index width() const {
    return feature_count() + std::ssize(fields) - std::ssize(inputs);
  }
  [[nodiscard]] TargetColumns placement(std::size_t target) const;
  /// The field of a place in a chunk that is past the features.
  [[nodiscard]] const Field& field_at(Index place) const {
    return *(fields.end() - (width() - place));
  }

  /// Takes the inputs, with all their levels, and numbers their features.
  void set_inputs(std::vector<Input> all);
};

/// For training, as `--target`, `--features`, `--ignore` and `--categorical` ask. Categories have
/// no levels yet.
ColumnSelection choose_columns(const Table& table, const DataOptions& options, const Design& design,
                               const Notify& notice);

/// A trained model's inputs, in any order. A table without a header must have just these, or else
/// all the training table's columns.
ColumnSelection match_inputs(const Table& table, const SavedModel& model);

/// The same with its known noise, and perhaps its targets. Without those, the noise is optional.
ColumnSelection match_columns(const Table& table, const SavedModel& model, bool with_targets);

}  // namespace shardgp
