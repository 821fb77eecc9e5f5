#pragma once

#include "metrics/residuals.hpp"
#include "metrics/scores.hpp"

namespace shardgp {

/// A histogram of standardised errors z. Its bins are 0.01 wide near 0, and 1% of |z| in the tails.
class ErrorHistogram {
 public:
  void add(double z);
  void sum_over(Team& team) { team.sum(elements(counts_)); }

  /// Returns the fraction of errors with |z| ≤ `limit`.
  [[nodiscard]] double share_within(double limit) const;
  /// Returns the limit on |z| that holds this fraction of the errors: the inverse of
  /// `share_within`.
  [[nodiscard]] double limit_holding(double share) const;

  struct Quantile {
    double share;  ///< the fraction of errors below z
    double z;
  };
  /// Returns one quantile for each bin that is not empty.
  [[nodiscard]] std::vector<Quantile> quantiles() const;

 private:
  static constexpr Index half = 1500;
  static constexpr double step = 0.01;  // the width of a bin in asinh z

  [[nodiscard]] double either_sign(Index bin) const {
    return counts_[half + bin] + counts_[half - 1 - bin];
  }

  Vector counts_ = Vector::Zero(2 * half);
};

/// The scores of a numeric target.
class NumberScores final : public Scores {
 public:
  NumberScores(const Target& target, ScoreSet score_set)
      : shift_(target.log ? std::exp(target.mean) : target.mean), score_set_(score_set) {}

  Vector add(const MarginalPredictor& predictor, const Chunk& rows, TargetColumns placement,
             int threads) override;
  void sum_over(Team& team) override;

  [[nodiscard]] Metrics metrics() const override;
  [[nodiscard]] const ErrorHistogram& errors() const { return errors_; }
  /// Returns the mean of the predictions minus the mean of the observations.
  [[nodiscard]] double bias() const { return -sums_[error] / sums_[rows_seen]; }

 private:
  static constexpr std::array levels = {50, 80, 90, 95, 99};
  enum Sum {
    rows_seen,
    log_loss,
    baseline_log_loss,
    squared_error,
    error,
    absolute_error,
    crps,
    shifted_y,
    shifted_y_squared,
    z,
    z_squared,
    covered  // one for each level
  };

  double shift_;  // near the mean of y, so that its variance is not lost to rounding
  ScoreSet score_set_;
  std::array<double, covered + levels.size()> sums_{};
  ErrorHistogram errors_;
};

}  // namespace shardgp
