#include "metrics/scores.hpp"

#include "metrics/class_scores.hpp"
#include "metrics/number_scores.hpp"

namespace shardgp {

std::unique_ptr<Scores> Scores::of(const Predictor& predictor, ScoreSet score_set) {
  if (predictor.spec().target.labels.empty())
    return std::make_unique<NumberScores>(predictor, score_set);
  return std::make_unique<ClassScores>(predictor, score_set);
}

Index most_probable(const Predictions& predicted, Index row) {
  Index best = 0;
  predicted.numbers.row(row).maxCoeff(&best);
  return best;
}

}  // namespace shardgp
