#pragma once

#include "data/training_data.hpp"

namespace shardgp {

/// What one GP is trained on: a target, a score on a basis, or several targets at once.
struct GpData {
  Target target;
  std::vector<Target> mixed;  ///< As in `Specification`.
  std::shared_ptr<const Shard> shard;
  TargetColumns columns;
  /// For the target, or for each of `mixed`: the total weight of the rows that have a value.
  std::vector<double> total_weights;
  double mean_weight = 1;  ///< of the shard's rows

  /// Returns what converts the objective of a model of this data to the data's units, if added.
  [[nodiscard]] double log_jacobian(const Specification& spec) const;
};

/// Returns the data of one GP for each target. A target with empty cells gets a shard of its own,
/// which takes a part of `storage`. Collective.
std::vector<GpData> data_for_each_target(const TrainingData& data, const Storage& storage,
                                         Team& team);

/// Returns the data of one GP for each score on `basis`. Collective.
std::vector<GpData> data_for_each_score(const TrainingData& data, const Basis& basis,
                                        const Design& design, const Storage& storage, Team& team);

/// Returns the data of a single GP for all targets.
GpData data_for_all_targets(const TrainingData& data);

}  // namespace shardgp
