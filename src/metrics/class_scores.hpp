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

  ClassScores(Index classes, ScoreSet score_set);

  Vector add(const MarginalPredictor& predictor, const Chunk& rows, TargetColumns placement,
             int threads) override;
  void sum_over(Team& team) override;

  [[nodiscard]] Metrics metrics() const override;
  /// Returns the confusion matrix, with observed classes as rows and predicted classes as columns.
  [[nodiscard]] const Matrix& confusion() const { return confusion_; }
  /// Returns the calibration bins that hold any rows. There are ten bins, each 0.1 wide.
  [[nodiscard]] std::vector<CalibrationBin> calibration() const;

 private:
  static constexpr Index band_count = 10;
  enum Sum { log_loss, squared_error, sum_count };

  [[nodiscard]] double area_under_curve(Index label) const;
  // Averages a score of each class over the classes that occur. Of two classes, it takes only the
  // second, which is the positive one.
  [[nodiscard]] double over_classes(const std::function<double(Index)>& score) const;

  ScoreSet score_set_;
  std::array<double, sum_count> sums_{};
  Matrix confusion_;
  Matrix bands_ = Matrix::Zero(3, band_count);  // per bin: rows, total confidence, correct rows
  // Histograms of the log odds of each class c. Column 2c + 1 counts the rows of that class, and
  // column 2c counts the other rows.
  Matrix odds_;
};

}  // namespace shardgp
