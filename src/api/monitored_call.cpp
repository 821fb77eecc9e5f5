#include "api/monitored_call.hpp"
#include "api/progress.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/simd.hpp"

namespace shardgp {

MonitoredCall::MonitoredCall(const Options& options, const Monitor& monitor, Reducer* ranks)
    : monitor_(monitor),
      team_(ranks != nullptr ? *ranks : alone_, [this] { return wants_to_stop(); }) {
  const auto passing_to = [this](const Notify& listener) -> Notify {
    return [this, &listener](const std::string& sentence) {
      if (listener) guarded([&] { listener(sentence); });
    };
  };
  const auto report = [this](const StepRecord& record) {
    if (monitor_.progress)
      guarded([&] { stopping_ = !monitor_.progress(progress_of(record)) || stopping_; });
  };
  observer_ = {passing_to(monitor_.notice), passing_to(monitor_.warn), report};
  team_.each(simd::limit_target_from_environment);
  require_same_on_all_ranks(options, team_);
}

void MonitoredCall::run(const std::function<void()>& work) {
  const blas::OneThread one_thread;
  bool abandoned = false;
  try {
    work();
  } catch (const Stopped&) {
    abandoned = true;
  }
  const bool any_failed = team_.any(thrown_ != nullptr);
  if (thrown_) std::rethrow_exception(thrown_);
  if (any_failed)
    fail(Fault::internal, "the work stopped, because a callback failed on another rank");
  if (abandoned) fail(Fault::internal, "the work was stopped on request, and has no result");
}

void MonitoredCall::guarded(const std::function<void()>& action) {
  try {
    if (!thrown_) action();
  } catch (...) {
    thrown_ = std::current_exception();
    stopping_ = true;
  }
}

bool MonitoredCall::wants_to_stop() {
  if (monitor_.stop && !stopping_) guarded([&] { stopping_ = monitor_.stop(); });
  return stopping_;
}

void refuse_file_options(const Options& options, const Names& keys) {
  for (const std::string& key : keys) {
    if (options.contains(key))
      fail(Fault::options, "the option {} is for files; here the data is in memory", key);
  }
}

}  // namespace shardgp
