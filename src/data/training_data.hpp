#pragma once

#include "core/context.hpp"
#include "data/column_statistics.hpp"
#include "data/row_reader.hpp"

namespace shardgp {

/// The training table, loaded, checked and measured.
struct TrainingData {
  ColumnSelection selection;
  Names columns;
  RowUsage usage;
  std::unique_ptr<Shard> shard;
  std::unique_ptr<Shard> held_out;  ///< by `--holdout`
  Features features;                ///< scaled to this data
  std::vector<Target> targets;      ///< likewise
  /// The mean of log y for each target with a log transform, and otherwise 0.
  std::vector<double> mean_logs;

  [[nodiscard]] Index rows() const { return shard->table_rows(); }
  /// What a model remembers of this data, with no targets yet.
  [[nodiscard]] SavedModel blank_model() const {
    return {{}, columns, rows(), selection.inputs, usage};
  }
};

/// How many of a table's rows `--holdout` takes. Refuses to take all of them.
Index held_out_rows(const DataOptions& options, Index rows);

/// What picks the held-out rows.
inline Sampler holdout_sampler(const RowUsage& usage) {
  return {
      usage.table_rows, usage.held_out, {static_cast<std::uint64_t>(usage.seed), Stream::holdout}};
}

/// Collective. If `model` is given, labels must be among its own.
TrainingData load_training_data(Table& table, const ColumnSelection& selection,
                                const DataOptions& options, const Design& design,
                                const Storage& storage, const SavedModel* model,
                                const Context& context, const Notify& notice);

}  // namespace shardgp
