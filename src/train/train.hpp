#pragma once

#include "train/outcome.hpp"
#include "train/trainee.hpp"

namespace shardgp {

/// How training talks to its user. These are called on every rank.
struct Observer {
  Notify notice = [](const std::string&) {};
  Notify warn = [](const std::string&) {};
  std::function<void(const StepRecord&)> progress = [](const StepRecord&) {};
};

/// One launch of a training job, from its settings to the files in its folder. Collective: all
/// ranks return the same outcome or throw the same `Error`. The team's `Stop` ends it early.
Outcome train(const Settings& settings, Team& team, const Observer& observer);

}  // namespace shardgp
