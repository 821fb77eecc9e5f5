#pragma once

#include "job/job.hpp"
#include "model/saved_model.hpp"
#include "tables/source.hpp"

namespace shardgp {

struct Training : JobResult {
  std::optional<SavedModel> model;  ///< none if it stopped while loading
};

/// One launch of a job on a table: the files that `settings` name, or else `source`. Collective.
Training train(const OptionMap& settings, Team& team, const Observer& observer,
               std::unique_ptr<Source> source = nullptr);

}  // namespace shardgp
