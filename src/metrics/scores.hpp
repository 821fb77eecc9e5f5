#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/team.hpp"
#include "inference/posterior.hpp"

namespace shardgp {

/// Named figures, in the order in which they are shown.
using Figures = std::vector<std::pair<std::string, double>>;

/// How well one target is predicted, summed chunk by chunk and rank by rank.
class Scores {
 public:
  Scores(const Target& target, bool intervals) : target_(target), intervals_(intervals) {}

  void add(const Predictions& predicted, const Chunk& rows, Placement placement);
  /// Collective.
  void sum_over(Team& team) { team.sum(sums_); }

  [[nodiscard]] double nlpd() const { return mean(surprise); }
  [[nodiscard]] Figures figures() const;

 private:
  enum Sum { rows_seen, surprise, squared_error, absolute_error, hits, sum_count };

  [[nodiscard]] double mean(Sum which) const { return sums_[which] / sums_[rows_seen]; }

  const Target& target_;
  bool intervals_;
  std::array<double, sum_count> sums_{};
};

/// The position of the most probable class of a row.
Index most_probable(const Predictions& predicted, Index row);

}  // namespace shardgp
