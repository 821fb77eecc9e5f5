#pragma once

#include "train/train.hpp"

namespace shardgp {

/// Opens a table that is in memory. Collective.
using SourceMaker = std::function<std::unique_ptr<Source>()>;

/// Runs one launch of `train`. With `--method best`, or to resume that, it first tries the
/// candidates on held-out rows, and then trains the winner on all rows. Without `make_source`, the
/// table is in the files that the options name. Collective.
TrainingResult train_or_choose(const TrainOptions& options, Team& team, const Observer& observer,
                               const SourceMaker& make_source = {});

}  // namespace shardgp
