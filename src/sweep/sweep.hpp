#pragma once

#include "train/train.hpp"

namespace shardgp {

/// One model of a sweep.
struct Trial {
  std::string method;
  Index inducing = 0;
  Path folder;
  double seconds = 0;  ///< Training time, including that of the smaller models it started from.
  std::vector<std::pair<std::string, Metrics>> targets;  ///< Scores on the held-out rows.

  /// Returns the held-out NLPD, averaged over the targets.
  [[nodiscard]] double nlpd() const;
};

/// Collects the held-out scores of a model that was trained with validation.
Trial trial_of(const SavedModel& model, const Path& folder, double seconds);

struct Sweep {
  std::vector<Trial> trials;
  bool finished = false;

  /// Returns the smallest model whose NLPD is nearly as good as the best model's on every target.
  [[nodiscard]] const Trial& recommended() const;
  [[nodiscard]] std::string advice() const;
};

/// Trains a model for each combination of the lists `method` and `inducing` in `given`. Each model
/// has its own folder inside `out`, and starts from the next smaller model of its method. The
/// results go to sweep.csv, sweep.json and sweep.svg in `out`. A sweep that is stopped returns
/// unfinished, and can be resumed. Collective.
Sweep sweep(OptionMap given, Team& team, const Observer& observer);

}  // namespace shardgp
