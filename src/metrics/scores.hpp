#pragma once

#include "core/team.hpp"
#include "predict/posterior.hpp"

namespace shardgp {

/// Named figures, in the order in which they are shown.
using Figures = std::vector<std::pair<std::string, double>>;

/// NaN if there is none of that name.
double figure(const Figures& figures, const std::string& name);

enum class Depth {
  brief,  ///< `rmse` or `accuracy`, and `nlpd`
  full    ///< those two, and then all that docs/diagnostics.md defines
};

/// How well one target is predicted, summed chunk by chunk and rank by rank, in memory that does
/// not grow with the rows.
class Scores {
 public:
  /// `posterior` must outlive them.
  static std::unique_ptr<Scores> of(const Posterior& posterior, Depth depth);

  Scores() = default;
  Scores(const Scores&) = delete;
  Scores& operator=(const Scores&) = delete;
  virtual ~Scores() = default;

  virtual void add(const Chunk& rows, Placement placement, int threads) = 0;
  /// Collective.
  virtual void sum_over(Team& team) = 0;
  [[nodiscard]] virtual Figures figures() const = 0;
};

/// The position of the most probable class of a row.
Index most_probable(const Predictions& predicted, Index row);

}  // namespace shardgp
