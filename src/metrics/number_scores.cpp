#include "metrics/number_scores.hpp"

#include <algorithm>

#include "likelihoods/special.hpp"

namespace shardgp {

using special::square;

void ErrorHistogram::add(double z) {
  const double place = std::isnan(z) ? half : std::floor(std::asinh(z) / step);
  counts_[half + static_cast<Index>(std::clamp<double>(place, -half, half - 1))] += 1;
}

double ErrorHistogram::share_within(double limit) const {
  const double bins = std::asinh(limit) / step;
  double within = 0;
  for (Index bin = 0; bin < half; ++bin)
    within += either_sign(bin) * std::clamp(bins - static_cast<double>(bin), 0.0, 1.0);
  return within / counts_.sum();
}

double ErrorHistogram::limit_holding(double share) const {
  double wanted = share * counts_.sum();
  Index bin = 0;
  for (; bin + 1 < half && either_sign(bin) < wanted; ++bin) wanted -= either_sign(bin);
  return std::sinh(step * (static_cast<double>(bin) + wanted / either_sign(bin)));
}

std::vector<ErrorHistogram::Quantile> ErrorHistogram::quantiles() const {
  const double total = counts_.sum();
  std::vector<Quantile> found;
  double lower = 0;
  for (Index bin = 0; bin < counts_.size(); lower += counts_[bin++]) {
    if (counts_[bin] == 0) continue;
    found.push_back({(lower + counts_[bin] / 2) / total,
                     std::sinh(step * (static_cast<double>(bin - half) + 0.5))});
  }
  return found;
}

Vector NumberScores::add(const MarginalPredictor& predictor, const Chunk& rows,
                         TargetColumns placement, int threads) {
  const Target& target = predictor.spec().target;
  const Predictions predicted = predictor.predict(rows, placement, false, threads);
  sums_[rows_seen] += static_cast<double>(rows.count());
  sums_[log_loss] -= predicted.log_density.sum();
  const Vector errors =
      (*rows.cells).row(placement.target).transpose() - predicted.numbers.col(Predictions::mean);
  sums_[squared_error] += errors.squaredNorm();
  if (score_set_ == ScoreSet::brief) return {};

  const Residuals found = residuals(predictor, rows, placement, predicted, threads);
  sums_[error] += errors.sum();
  sums_[absolute_error] += errors.cwiseAbs().sum();
  sums_[crps] += found.crps.sum();
  sums_[z] += found.standardised.sum();
  sums_[z_squared] += found.standardised.squaredNorm();
  for (Index i = 0; i < rows.count(); ++i) {
    const double y = rows.cells(placement.target, i);
    sums_[shifted_y] += y - shift_;
    sums_[shifted_y_squared] += square(y - shift_);
    const double modelled = target.log ? std::log(y) : y;
    sums_[baseline_log_loss] += (target.log ? modelled : 0) -
                                special::log_normal_pdf(modelled - target.mean, square(target.sd));
    for (std::size_t k = 0; k < levels.size(); ++k) {
      const double tail = (100 - levels[k]) / 200.0;
      sums_[covered + k] += found.up_to[i] >= tail && found.below[i] < 1 - tail ? 1 : 0;
    }
    errors_.add(found.standardised[i]);
  }
  return found.standardised;
}

void NumberScores::sum_over(Team& team) {
  team.sum(sums_);
  errors_.sum_over(team);
}

Metrics NumberScores::metrics() const {
  const auto mean = [&](std::size_t which) { return sums_[which] / sums_[rows_seen]; };
  const double variance = mean(shifted_y_squared) - square(mean(shifted_y));
  const bool varies = variance > 1e-13 * mean(shifted_y_squared);
  Metrics result = {{"rmse", std::sqrt(mean(squared_error))}, {"nlpd", mean(log_loss)}};
  if (score_set_ == ScoreSet::brief) return result;
  result.insert(result.end(), {{"mae", mean(absolute_error)},
                               {"r2", varies ? 1 - mean(squared_error) / variance : NAN},
                               {"msll", mean(log_loss) - mean(baseline_log_loss)},
                               {"crps", mean(crps)}});
  for (std::size_t k = 0; k < levels.size(); ++k)
    result.emplace_back(fmt::format("coverage{}", levels[k]), mean(covered + k));
  result.emplace_back("z_mean", mean(z));
  result.emplace_back("z_sd", std::sqrt(std::max(mean(z_squared) - square(mean(z)), 0.0)));
  return result;
}

}  // namespace shardgp
