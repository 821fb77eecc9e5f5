#include "metrics/class_scores.hpp"

#include <algorithm>

namespace shardgp {

ClassScores::ClassScores(const Predictor& predictor, ScoreSet score_set)
    : predictor_(&predictor), score_set_(score_set) {
  const Index classes = predictor.spec().target.codes.size();
  confusion_.setZero(classes, classes);
}

void ClassScores::add(const Chunk& rows, TargetColumns placement, int threads) {
  const Target& target = predictor_->spec().target;
  const Predictions predicted = predictor_->predict(rows, placement, false, threads);
  sums_[log_loss] -= predicted.log_density.sum();
  for (Index i = 0; i < rows.count(); ++i) {
    const auto p = predicted.numbers.row(i);
    const auto observed = static_cast<Index>(target.encode(rows.cells(placement.target, i)));
    const Index chosen = most_probable(predicted, i);
    confusion_(observed, chosen) += 1;
    sums_[squared_error] += p.squaredNorm() - 2 * p[observed] + 1;
    const auto band =
        std::clamp<Index>(std::lround(p[chosen] * band_count - 0.5), 0, band_count - 1);
    bands_.col(band) += Eigen::Vector3d(1, p[chosen], observed == chosen ? 1 : 0);
  }
}

void ClassScores::sum_over(Team& team) {
  team.sum(sums_);
  team.sum(elements(confusion_));
  team.sum(elements(bands_));
}

Metrics ClassScores::metrics() const {
  const double rows = confusion_.sum();
  Metrics result = {{"accuracy", confusion_.trace() / rows}, {"nlpd", sums_[log_loss] / rows}};
  if (score_set_ == ScoreSet::brief) return result;
  result.insert(result.end(),
                {{"log_loss", sums_[log_loss] / rows},
                 {"brier", sums_[squared_error] / rows},
                 {"calibration_error", (bands_.row(1) - bands_.row(2)).cwiseAbs().sum() / rows}});
  return result;
}

std::vector<ClassScores::CalibrationBin> ClassScores::calibration() const {
  std::vector<CalibrationBin> found;
  for (const auto& sums : bands_.colwise()) {
    if (sums[0] > 0) found.push_back({sums[0], sums[1] / sums[0], sums[2] / sums[0]});
  }
  return found;
}

}  // namespace shardgp
