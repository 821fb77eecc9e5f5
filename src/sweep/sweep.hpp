#pragma once

#include "train/train.hpp"

namespace shardgp {

/// One model of a sweep.
struct Trial {
  std::string method;
  Index inducing = 0;
  Path folder;
  double seconds = 0;  ///< of training, with that of the smaller models that it grew from
  std::vector<std::pair<std::string, Metrics>> targets;  ///< on the held-out rows

  /// The mean over the targets.
  [[nodiscard]] double nlpd() const;
};

struct Sweep {
  std::vector<Trial> trials;
  bool finished = false;

  /// The smallest model that is nearly as good as the best, for every target.
  [[nodiscard]] const Trial& recommended() const;
  [[nodiscard]] std::string advice() const;
};

/// Trains a model for each of the lists `method` and `inducing` in `given`, each in a folder of
/// its own inside `out`, and each from the next smaller one. It then writes sweep.csv, sweep.json
/// and sweep.svg there. Collective; a stop leaves it unfinished, to be resumed.
Sweep sweep(OptionMap given, Team& team, const Observer& observer);

}  // namespace shardgp
