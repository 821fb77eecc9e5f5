#pragma once

#include <exception>
#include "job/observer.hpp"
#include "options/option.hpp"
#include "shardgp/train.hpp"

namespace shardgp {

/// One collective call of the public interface, with the caller's ranks and `Monitor`.
///
/// An exception from one of the caller's functions must not leave a rank behind. So it counts as a
/// request to stop, and is thrown again once all ranks have stopped.
class MonitoredCall {
 public:
  /// Refuses options that differ between the ranks.
  MonitoredCall(const Options& options, const Monitor& monitor, Reducer* ranks);

  Team& team() { return team_; }
  [[nodiscard]] const Observer& observer() const { return observer_; }

  /// Runs `work`, and then throws whatever the monitor has thrown. Work that is abandoned on
  /// request throws `Error`.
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

/// Refuses those of the `options` that describe files, where the data is in memory.
void refuse_file_options(const Options& options, const Names& keys);

}  // namespace shardgp
