#include "metrics/scores.hpp"

#include "metrics/class_scores.hpp"
#include "metrics/number_scores.hpp"

namespace shardgp {

double metric(const Metrics& metrics, const std::string& name) {
  const auto found = std::ranges::find(metrics, name, &Metrics::value_type::first);
  return found == metrics.end() ? NAN : found->second;
}

std::unique_ptr<Scores> Scores::of(const Posterior& posterior, ScoreSet score_set) {
  if (posterior.spec().target.labels.empty())
    return std::make_unique<NumberScores>(posterior, score_set);
  return std::make_unique<ClassScores>(posterior, score_set);
}

Index most_probable(const Predictions& predicted, Index row) {
  Index best = 0;
  predicted.numbers.row(row).maxCoeff(&best);
  return best;
}

}  // namespace shardgp
