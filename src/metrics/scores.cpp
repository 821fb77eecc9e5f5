#include "metrics/scores.hpp"

#include "metrics/class_scores.hpp"
#include "metrics/number_scores.hpp"

namespace shardgp {

double figure(const Figures& figures, const std::string& name) {
  const auto found = std::ranges::find(figures, name, &Figures::value_type::first);
  return found == figures.end() ? NAN : found->second;
}

std::unique_ptr<Scores> Scores::of(const Posterior& posterior, Depth depth) {
  if (posterior.spec().target.labels.empty())
    return std::make_unique<NumberScores>(posterior, depth);
  return std::make_unique<ClassScores>(posterior, depth);
}

Index most_probable(const Predictions& predicted, Index row) {
  Index best = 0;
  predicted.numbers.row(row).maxCoeff(&best);
  return best;
}

}  // namespace shardgp
