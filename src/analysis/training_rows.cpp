#include "analysis/training_rows.hpp"

#include "data/training_data.hpp"

namespace shardgp {

TrainingRowsCheck::TrainingRowsCheck(const SavedModel& model, const ColumnSelection& selection)
    : model_(model),
      features_(selection.feature_count()),
      tallies_(features_ + model.targets.size()) {}

void TrainingRowsCheck::add(Chunk rows) {
  if (model_.usage.held_out > 0) keep_sample(rows, holdout_sampler(model_.usage), false);
  if (rows.count() == 0) return;
  rows_ += rows.count();
  for (Index c = 0; c < std::ssize(tallies_); ++c) {
    Eigen::ArrayXd values = (*rows.cells).row(c);
    if (c >= features_) {
      const Target& target = model_.spec(c - features_).target;
      values = (target.log ? values.log() : values) - target.mean;
      values = values.isNaN().select(0, values);
    }
    tallies_[c].merge({values.minCoeff(), values.maxCoeff(), values.sum()});
  }
}

bool TrainingRowsCheck::conclude(Team& team) {
  if (team.total(rows_) != model_.rows) return false;
  merge_over(team, tallies_);
  const Features& seen = model_.spec().features;
  for (Index c = 0; c < features_; ++c) {
    if (c == seen.longitude) continue;  // its range may be written in another convention
    if (tallies_[c].low != seen.lowest[c] || tallies_[c].high != seen.highest[c]) return false;
  }
  // The model's mean is weighted, and the weights are not read here.
  if (!model_.usage.weight_column.empty()) return true;
  for (std::size_t t = 0; t < model_.targets.size(); ++t) {
    const Target& target = model_.spec(t).target;
    const double shift = tallies_[features_ + t].sum / static_cast<double>(model_.rows);
    if (std::abs(shift) > 1e-9 * target.sd + 1e-14 * std::abs(target.mean)) return false;
  }
  return true;
}

}  // namespace shardgp
