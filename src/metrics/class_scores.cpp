#include "metrics/class_scores.hpp"

#include <algorithm>

namespace shardgp {

namespace {

// The log odds are counted in bins that are 0.002 wide near 0, and 0.2% of their size far from it.
constexpr double odds_step = 0.002;
constexpr Index half_of_odds_bins = 2200;

Index odds_bin(double probability) {
  const double place =
      std::asinh(std::log(probability / std::max(1 - probability, 0.0))) / odds_step;
  return half_of_odds_bins +
         static_cast<Index>(std::floor(std::clamp<double>(
             std::isnan(place) ? 0 : place, -half_of_odds_bins, half_of_odds_bins - 1)));
}

}  // namespace

ClassScores::ClassScores(Index classes, ScoreSet score_set)
    : score_set_(score_set),
      confusion_(Matrix::Zero(classes, classes)),
      odds_(Matrix::Zero(2 * half_of_odds_bins, score_set == ScoreSet::full ? 2 * classes : 0)) {}

Vector ClassScores::add(const MarginalPredictor& predictor, const Chunk& rows,
                        TargetColumns placement, int threads) {
  const Target& target = predictor.spec().target;
  const Predictions predicted = predictor.predict(rows, placement, false, threads);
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
    for (Index c = 0; 2 * c < odds_.cols(); ++c)
      odds_(odds_bin(p[c]), 2 * c + (c == observed ? 1 : 0)) += 1;
  }
  return {};
}

void ClassScores::sum_over(Team& team) {
  team.sum(sums_);
  team.sum(elements(confusion_));
  team.sum(elements(bands_));
  if (odds_.size() > 0) team.sum(elements(odds_));
}

// Two rows in the same bin count as a tie.
double ClassScores::area_under_curve(Index label) const {
  const auto others = odds_.col(2 * label);
  const auto own = odds_.col(2 * label + 1);
  double wins = 0;
  double lower = 0;
  for (Index bin = 0; bin < odds_.rows(); lower += others[bin++])
    wins += own[bin] * (lower + others[bin] / 2);
  return wins / (own.sum() * others.sum());
}

double ClassScores::over_classes(const std::function<double(Index)>& score) const {
  if (confusion_.rows() == 2) return score(1);
  double sum = 0;
  double classes = 0;
  for (Index c = 0; c < confusion_.rows(); ++c) {
    if (confusion_.row(c).sum() == 0) continue;
    sum += score(c);
    classes += 1;
  }
  return sum / classes;
}

Metrics ClassScores::metrics() const {
  const double rows = confusion_.sum();
  Metrics result = {{"accuracy", confusion_.trace() / rows}, {"nlpd", sums_[log_loss] / rows}};
  if (score_set_ == ScoreSet::brief) return result;
  const auto precision = [&](Index c) {
    return confusion_(c, c) / std::max(1.0, confusion_.col(c).sum());
  };
  const auto recall = [&](Index c) { return confusion_(c, c) / confusion_.row(c).sum(); };
  const Eigen::ArrayXd shares = confusion_.rowwise().sum() / rows;
  const double entropy = -(shares > 0).select(shares * shares.log(), 0).sum();
  result.insert(result.end(),
                {{"log_loss", sums_[log_loss] / rows},
                 {"brier", sums_[squared_error] / rows},
                 {"calibration_error", (bands_.row(1) - bands_.row(2)).cwiseAbs().sum() / rows},
                 {"auc", over_classes([&](Index c) { return area_under_curve(c); })},
                 {"precision", over_classes(precision)},
                 {"recall", over_classes(recall)},
                 {"msll", sums_[log_loss] / rows - entropy}});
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
