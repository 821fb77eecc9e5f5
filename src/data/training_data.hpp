#pragma once

#include "core/context.hpp"
#include "data/column_statistics.hpp"
#include "data/row_reader.hpp"

namespace shardgp {

/// The training table after loading and checking, with the statistics that scale it.
struct TrainingData {
  ColumnSelection selection;
  Names columns;
  RowUsage usage;
  std::shared_ptr<Shard> shard;
  std::unique_ptr<Shard> held_out;  ///< The rows that are kept out of training, or null.
  Features features;                ///< Their scaling comes from this data.
  std::vector<Target> targets;      ///< Their scaling comes from this data too.
  /// For each target, the total weight of the rows that have a value of it.
  std::vector<double> total_weights;

  [[nodiscard]] Index rows() const { return shard->table_rows(); }
  /// Returns a model that records this data's columns and rows, but has no targets yet.
  [[nodiscard]] SavedModel blank_model() const {
    return {{}, columns, rows(), selection.inputs, usage};
  }
};

/// Returns how many of a table's `rows` are set aside by `--holdout`. Refuses to take all of them.
Index held_out_rows(const DataOptions& options, Index rows);

/// Returns the sampler that picks the held-out rows.
inline Sampler holdout_sampler(const RowUsage& usage) {
  return {
      usage.table_rows, usage.held_out, {static_cast<std::uint64_t>(usage.seed), Stream::holdout}};
}

/// Reads the table into shards and computes its scaling. If `model` is given, class labels must be
/// among that model's classes. Collective.
TrainingData load_training_data(Table& table, const ColumnSelection& selection,
                                const DataOptions& options, const Design& design,
                                const Storage& storage, const SavedModel* model,
                                const Context& context, const Notify& notice, const Notify& warn);

}  // namespace shardgp
