#pragma once

#include "core/metrics.hpp"
#include "core/team.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

enum class ScoreSet {
  brief,  ///< `rmse` or `accuracy`, and `nlpd`
  full    ///< the brief scores, followed by all others that docs/diagnostics.md defines
};

/// Accumulates the prediction scores of one target over chunks and over ranks. Its memory use does
/// not grow with the number of rows.
class Scores {
 public:
  /// Makes the scores that suit `target`.
  static std::unique_ptr<Scores> of(const Target& target, ScoreSet score_set);

  Scores() = default;
  Scores(const Scores&) = delete;
  Scores& operator=(const Scores&) = delete;
  virtual ~Scores() = default;

  /// Scores the predictions of `rows`. The full scores of a numeric target return the rows'
  /// standardised errors, and other scores return nothing.
  virtual Vector add(const MarginalPredictor& predictor, const Chunk& rows, TargetColumns placement,
                     int threads) = 0;
  /// Sums the accumulated scores over all ranks. Collective.
  virtual void sum_over(Team& team) = 0;
  [[nodiscard]] virtual Metrics metrics() const = 0;
};

/// Returns the weighted mean of each metric of several targets. Those of weight 0 are left out.
Metrics mean_metrics(std::span<const std::unique_ptr<Scores>> scores,
                     std::span<const double> weights);

/// Returns a short definition of the score called `name`.
std::string meaning_of_score(const std::string& name);

/// Returns the index of the most probable class of a row.
Index most_probable(const Predictions& predicted, Index row);

}  // namespace shardgp
