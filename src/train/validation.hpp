#pragma once

#include "core/context.hpp"
#include "data/model_table.hpp"
#include "data/shard.hpp"
#include "engine/device.hpp"
#include "metrics/scores.hpp"
#include "model/fitted_gp.hpp"

namespace shardgp {

/// Held-out rows, sharded like the training rows.
class ValidationData {
 public:
  /// Reads the rows from `files`. Collective.
  ValidationData(const TableFiles& files, const SavedModel& model, const Storage& storage,
                 Team& team, const Notify& warn);
  ValidationData(std::unique_ptr<Shard> rows, ColumnSelection selection, Team& team)
      : team_(team), selection_(std::move(selection)), shard_(std::move(rows)) {}

  /// Refuses rows in which a target has no value. Collective.
  void require_each_target() const;
  /// Replaces the targets by their scores on `basis`. Collective.
  void project(const Basis& basis, const Storage& storage);

  /// Scores the GP of one target on these rows. All ranks get the same scores. A GP of all targets
  /// gets the mean of their scores, weighted by their numbers of cells. Collective.
  [[nodiscard]] Metrics score(const FittedGp& fitted, std::size_t target, ScoreSet score_set,
                              const Context& context, const Device& device) const;
  [[nodiscard]] Index fingerprint() const { return shard_->fingerprint(); }
  [[nodiscard]] Index own_rows() const { return shard_->range().count; }

 private:
  Team& team_;
  ColumnSelection selection_;
  std::unique_ptr<Shard> shard_;
};

}  // namespace shardgp
