#pragma once

#include "core/metrics.hpp"
#include "core/team.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

enum class ScoreSet {
  brief,  ///< `rmse` or `accuracy`, and `nlpd`
  full    ///< those two, and then all that docs/diagnostics.md defines
};

/// How well one target is predicted, summed chunk by chunk and rank by rank, in memory that does
/// not grow with the rows.
class Scores {
 public:
  /// `predictor` must outlive them.
  static std::unique_ptr<Scores> of(const Predictor& predictor, ScoreSet score_set);

  Scores() = default;
  Scores(const Scores&) = delete;
  Scores& operator=(const Scores&) = delete;
  virtual ~Scores() = default;

  virtual void add(const Chunk& rows, TargetColumns placement, int threads) = 0;
  /// Collective.
  virtual void sum_over(Team& team) = 0;
  [[nodiscard]] virtual Metrics metrics() const = 0;
};

/// The position of the most probable class of a row.
Index most_probable(const Predictions& predicted, Index row);

}  // namespace shardgp
