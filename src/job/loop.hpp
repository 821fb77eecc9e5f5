#pragma once

#include "core/team.hpp"
#include "job/training_target.hpp"
#include "options/job_options.hpp"

namespace shardgp {

/// Steps all targets in turn until they have finished or the job is asked to stop.
class Loop {
 public:
  struct Hooks {
    std::function<void(StepRecord)> report;
    std::function<void()> checkpoint;  ///< collective
    Notify warn;
  };

  Loop(std::span<TrainingTarget> targets, const JobOptions& options, Team& team, Hooks hooks)
      : targets_(targets), options_(options), team_(team), hooks_(std::move(hooks)) {}

  /// Runs the loop. At a stop request it throws `Stopped` on all ranks at the same step.
  /// Collective.
  void run();

 private:
  [[nodiscard]] TrainingTarget* furthest_behind() const;
  StepRecord advance(TrainingTarget& target);
  bool checkpoint_is_due(Index step);
  void align_replicas(TrainingTarget& target);

  std::span<TrainingTarget> targets_;
  const JobOptions& options_;
  Team& team_;
  Hooks hooks_;
  double checkpointed_at_ = 0;
};

}  // namespace shardgp
