#pragma once

#include "core/team.hpp"
#include "job/trainee.hpp"
#include "options/options.hpp"

namespace shardgp {

/// Steps all trainees in turn until they have finished or the job is asked to stop.
class Loop {
 public:
  struct Hooks {
    std::function<void(StepRecord)> report;
    std::function<void()> checkpoint;  ///< collective
    Notify warn;
  };

  Loop(std::span<Trainee* const> trainees, const TrainOptions& options, Team& team, Hooks hooks)
      : trainees_(trainees), options_(options), team_(team), hooks_(std::move(hooks)) {}

  /// Collective. Throws `Stopped` on all ranks at the same step.
  void run();

 private:
  [[nodiscard]] Trainee* furthest_behind() const;
  bool checkpoint_is_due(Index step);
  void align_replicas(Trainee& trainee);

  std::span<Trainee* const> trainees_;
  const TrainOptions& options_;
  Team& team_;
  Hooks hooks_;
  double checkpointed_at_ = 0;
};

}  // namespace shardgp
