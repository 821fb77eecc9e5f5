#include "metrics/scores.hpp"

#include <cmath>

namespace shardgp {

Index most_probable(const Predictions& predicted, Index row) {
  Index best = 0;
  predicted.numbers.row(row).maxCoeff(&best);
  return best;
}

void Scores::add(const Predictions& predicted, const Chunk& rows, Placement placement) {
  sums_[rows_seen] += static_cast<double>(rows.count());
  sums_[surprise] -= predicted.log_density.sum();
  for (Index i = 0; i < rows.count(); ++i) {
    const double y = rows.cells(placement.target, i);
    if (!target_.labels.empty()) {
      sums_[hits] += y == target_.codes[most_probable(predicted, i)] ? 1 : 0;
      continue;
    }
    const auto row = predicted.numbers.row(i);
    const double error = y - row[Predictions::mean];
    sums_[squared_error] += error * error;
    sums_[absolute_error] += std::abs(error);
    sums_[hits] += row[Predictions::lower] <= y && y <= row[Predictions::upper] ? 1 : 0;
  }
}

Figures Scores::figures() const {
  if (!target_.labels.empty()) return {{"accuracy", mean(hits)}, {"nlpd", nlpd()}};
  Figures result = {{"rmse", std::sqrt(mean(squared_error))}, {"nlpd", nlpd()}};
  if (intervals_) {
    result.emplace_back("coverage95", mean(hits));
    result.emplace_back("mae", mean(absolute_error));
  }
  return result;
}

}  // namespace shardgp
