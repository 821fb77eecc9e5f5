#pragma once

#include "train/census.hpp"

namespace shardgp {

/// The training table, loaded, checked and measured.
struct TrainingData {
  Selection selection;
  Names columns;
  std::unique_ptr<Shard> shard;
  Features features;            ///< scaled to this data
  std::vector<Target> targets;  ///< likewise
  /// The mean of log y for each target with a log transform, and otherwise 0.
  std::vector<double> mean_logs;

  [[nodiscard]] Index rows() const { return shard->table_rows(); }
  /// What a model remembers of this data, with no targets yet.
  [[nodiscard]] SavedModel blank_model() const;
};

/// Collective. If `model` is given, labels must be among its own.
TrainingData load_training_data(Table& table, Selection selection, const TrainOptions& options,
                                const Storage& storage, const SavedModel* model, Team& team,
                                const Notify& notice);

/// Each target's name, transform and noise column, which need no data.
std::vector<Target> outline_targets(const Table& table, const Selection& selection,
                                    const TrainOptions& options);

}  // namespace shardgp
