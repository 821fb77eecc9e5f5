#pragma once

#include "io/model_file.hpp"
#include "io/table.hpp"
#include "train/options.hpp"

namespace shardgp {

/// The columns of a table that are read into a chunk: features, then targets, then known noise.
struct Selection {
  std::vector<Field> fields;
  Names features;
  Names targets;
  std::vector<Placement> placements;  ///< one for each target
  Support support = Support::real;

  [[nodiscard]] Index width() const { return std::ssize(fields); }
};

/// For training, as `--target`, `--features` and `--ignore` ask.
Selection choose_columns(const Table& table, const TrainOptions& options, const Notify& notice);

/// The columns called `features`, in any order. A table without a header must have just these,
/// or else all the `training` table's columns.
std::vector<Field> match_features(const Table& table, const Names& features, const Names& training);

/// For a trained model. Without `with_targets`, known noise is optional too.
Selection match_columns(const Table& table, const SavedModel& model, bool with_targets);

/// Refuses the first value of one target in `rows`, or of its known noise, that the likelihood or
/// the transform cannot take. If `target` has labels, any other label is refused.
void check_target(const Chunk& rows, const Selection& selection, std::size_t which,
                  const Target& target, Table& table, const Words& words);
/// The same for all of a model's targets.
void check_targets(const Chunk& rows, const Selection& selection, const SavedModel& model,
                   Table& table, const Words& words);

}  // namespace shardgp
