#pragma once

#include "core/context.hpp"

namespace shardgp {

/// Says how much of a long computation is done. It is silent for the first two seconds, and the
/// interval between its lines then grows to half a minute.
class ProgressLines {
 public:
  /// `activity` starts each line, as in "Searching".
  ProgressLines(std::string activity, const Team& team, Notify say)
      : activity_(std::move(activity)), team_(team), say_(std::move(say)), began_(team.now()) {}

  void reach(Index done, Index all);

 private:
  std::string activity_;
  const Team& team_;
  Notify say_;
  double began_;
  double due_ = 2;  // in seconds after `began_`
};

/// Runs task(0) to task(count − 1), each on one thread of one rank. Each fills its own column of
/// the result, which has `height` rows. So the result does not depend on the number of ranks or
/// threads. A task's number decides its rank. `progress` is told about how many tasks are done.
/// Collective.
Matrix share_tasks(Index count, Index height, const Context& context,
                   const std::function<void(Index task, View result)>& task,
                   const std::function<void(Index done)>& progress);

}  // namespace shardgp
