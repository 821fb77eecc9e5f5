#pragma once

#include "core/team.hpp"
#include "predict/posterior.hpp"

namespace shardgp {

/// Named figures, in the order in which they are shown.
using Metrics = std::vector<std::pair<std::string, double>>;

/// NaN if there is none of that name.
double metric(const Metrics& metrics, const std::string& name);

enum class ScoreSet {
  brief,  ///< `rmse` or `accuracy`, and `nlpd`
  full    ///< those two, and then all that docs/diagnostics.md defines
};

/// How well one target is predicted, summed chunk by chunk and rank by rank, in memory that does
/// not grow with the rows.
class Scores {
 public:
  /// `posterior` must outlive them.
  static std::unique_ptr<Scores> of(const Posterior& posterior, ScoreSet score_set);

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
