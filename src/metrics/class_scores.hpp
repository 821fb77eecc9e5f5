#pragma once

#include "metrics/scores.hpp"

namespace shardgp {

/// The scores of a classifier.
class ClassScores final : public Scores {
 public:
  /// A calibration bin: rows with similar confidence, which is the probability given to the most
  /// probable class.
  struct CalibrationBin {
    double rows;
    double confidence;
    double accuracy;
  };

  ClassScores(const Predictor& predictor, ScoreSet score_set);

  void add(const Chunk& rows, TargetColumns placement, int threads) override;
  void sum_over(Team& team) override;

  [[nodiscard]] Metrics metrics() const override;
  /// Returns the confusion matrix, with observed classes as rows and predicted classes as columns.
  [[nodiscard]] const Matrix& confusion() const { return confusion_; }
  /// Returns the calibration bins that hold any rows. There are ten bins, each 0.1 wide.
  [[nodiscard]] std::vector<CalibrationBin> calibration() const;

 private:
  static constexpr Index band_count = 10;
  enum Sum { log_loss, squared_error, sum_count };

  const Predictor* predictor_;
  ScoreSet score_set_;
  std::array<double, sum_count> sums_{};
  Matrix confusion_;
  Matrix bands_ = Matrix::Zero(3, band_count);  // per bin: rows, total confidence, correct rows
};

}  // namespace shardgp
