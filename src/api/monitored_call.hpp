#pragma once

#include <exception>
#include "job/observer.hpp"
#include "options/option.hpp"
#include "shardgp/train.hpp"

namespace shardgp {

/// One collective call of the public interface, with the caller's ranks and `Monitor`.
///
/// If a callback's exception ended the call on one rank, the others would wait for ever. So the
/// exception counts as a request to stop, and is rethrown once all ranks have stopped.
class MonitoredCall {
 public:
  /// Refuses options that differ between the ranks.
  MonitoredCall(const Options& options, const Monitor& monitor, Reducer* ranks);

  Team& team() { return team_; }
  [[nodiscard]] const Observer& observer() const { return observer_; }

  /// Runs `work`, and then rethrows any exception from the monitor's callbacks. Throws `Error` if
  /// the work was abandoned at a request to stop.
  void run(const std::function<void()>& work);

 private:
  void guarded(const std::function<void()>& action);
  bool wants_to_stop();

  const Monitor& monitor_;
  Reducer alone_;
  Team team_;
  Observer observer_;
  bool stopping_ = false;
  std::exception_ptr thrown_;
};

/// Refuses any option in `keys`. These describe files, so they do not apply to data in memory.
void refuse_file_options(const Options& options, const Names& keys);

}  // namespace shardgp
