#pragma once

#include "core/team.hpp"
#include "data/selection.hpp"

namespace shardgp {

/// Recognises a model's training rows, in any order and any file format. They are as many as the
/// model was trained on, and have exactly its range of each feature and its mean of each target.
class TrainingRowsCheck {
 public:
  TrainingRowsCheck(const SavedModel& model, const ColumnSelection& selection);

  /// Rows that `--holdout` would have kept out of training are passed over.
  void add(Chunk rows);
  /// Returns whether the rows were those of training. Collective.
  [[nodiscard]] bool conclude(Team& team);

 private:
  struct Tally {
    double low = INFINITY;
    double high = -INFINITY;
    double sum = 0;

    void merge(const Tally& other) {
      *this = {std::min(low, other.low), std::max(high, other.high), sum + other.sum};
    }
  };

  const SavedModel& model_;
  Index features_;
  Index rows_ = 0;
  std::vector<Tally> tallies_;  // of each feature, and of each target's distance from its mean
};

}  // namespace shardgp
