#pragma once

#include "metrics/scores.hpp"

namespace shardgp {

/// Of a classifier.
class ClassScores final : public Scores {
 public:
  /// Rows with a like confidence, which is the probability given to the most probable class.
  struct Band {
    double rows;
    double confidence;
    double accuracy;
  };

  ClassScores(const Predictor& predictor, ScoreSet score_set);

  void add(const Chunk& rows, TargetColumns placement, int threads) override;
  void sum_over(Team& team) override;

  [[nodiscard]] Metrics metrics() const override;
  /// Observed × predicted class.
  [[nodiscard]] const Matrix& confusion() const { return confusion_; }
  /// Those of the ten bands, each 0.1 wide, that hold any rows.
  [[nodiscard]] std::vector<Band> calibration() const;

 private:
  static constexpr Index band_count = 10;
  enum Sum { surprise, squared_error, sum_count };

  const Predictor* predictor_;
  ScoreSet score_set_;
  std::array<double, sum_count> sums_{};
  Matrix confusion_;
  Matrix bands_ = Matrix::Zero(3, band_count);  // the sums behind each Band
};

}  // namespace shardgp
