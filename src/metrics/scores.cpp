#include "metrics/scores.hpp"

#include <numeric>

#include "metrics/class_scores.hpp"
#include "metrics/number_scores.hpp"

namespace shardgp {

std::unique_ptr<Scores> Scores::of(const Target& target, ScoreSet score_set) {
  if (target.labels.empty()) return std::make_unique<NumberScores>(target, score_set);
  return std::make_unique<ClassScores>(std::ssize(target.labels), score_set);
}

Metrics mean_metrics(std::span<const std::unique_ptr<Scores>> scores,
                     std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Metrics mean;
  for (std::size_t t = 0; t < scores.size(); ++t) {
    if (weights[t] == 0) continue;
    const Metrics own = scores[t]->metrics();
    mean.resize(own.size());
    for (std::size_t k = 0; k < own.size(); ++k)
      mean[k] = {own[k].first, mean[k].second + weights[t] / total * own[k].second};
  }
  return mean;
}

std::string meaning_of_score(const std::string& name) {
  static const std::map<std::string, std::string> meanings = {
      {"rmse", "root mean square error, in the target's units"},
      {"nlpd", "mean negative log predictive density; lower is better"},
      {"mae", "mean absolute error, in the target's units"},
      {"r2", "share of the target's variance that is explained; 1 is perfect"},
      {"msll", "nlpd minus that of a model that ignores the inputs; below 0 is better"},
      {"crps", "continuous ranked probability score; like mae, for the whole distribution"},
      {"z_mean", "mean of the errors, each over its predictive standard deviation; 0 is ideal"},
      {"z_sd", "standard deviation of those standardised errors; 1 is ideal"},
      {"accuracy", "share of the rows whose most probable class is the right one"},
      {"log_loss", "mean negative log probability of the right class; the same as nlpd"},
      {"brier", "mean squared error of the probabilities, summed over the classes"},
      {"calibration_error", "mean gap between the stated probability and the accuracy"},
      {"auc", "chance that a row of a class gets a higher probability of it than another row"},
      {"precision", "share of the rows predicted as a class that belong to it"},
      {"recall", "share of the rows of a class that are predicted as it"}};
  constexpr std::string_view coverage = "coverage";
  if (!name.starts_with(coverage)) return meanings.at(name);
  return fmt::format("share of the rows inside their {}% interval", name.substr(coverage.size()));
}

Index most_probable(const Predictions& predicted, Index row) {
  Index best = 0;
  predicted.numbers.row(row).maxCoeff(&best);
  return best;
}

}  // namespace shardgp
