#include "shardgp/train.hpp"

#include <utility>
#include "api/matrix_source.hpp"
#include "api/parts.hpp"
#include "api/progress.hpp"
#include "linalg/simd.hpp"
#include "train/train.hpp"

namespace shardgp {

struct Run::Parts : Training {};

namespace {

// Runs a job for a caller. An exception from the caller's own functions must not leave one rank
// behind, so it counts as a request to stop, and is thrown on once all ranks have.
class MonitoredCall {
 public:
  MonitoredCall(const Options& options, const Monitor& monitor, Reducer* ranks)
      : monitor_(monitor),
        team_(ranks != nullptr ? *ranks : alone_, [this] { return wants_to_stop(); }) {
    StateDict mine;
    for (const auto& [key, value] : options) mine.set(key, value);
    const StateDict leaders = team_.from_leader([&] { return mine; });
    team_.each([&] {
      simd::limit_target_from_environment();
      for (const StateDict* side : {&std::as_const(mine), &leaders}) {
        for (const auto& [key, value] : side->values()) {
          if (!mine.has(key) || !leaders.has(key) ||
              mine.get<std::string>(key) != leaders.get<std::string>(key))
            fail(Fault::options, "rank {} and rank 0 differ in the option {}", team_.rank(), key);
        }
      }
    });
  }

  Team& team() { return team_; }

  Run run(const Options& options, std::unique_ptr<Source> source) {
    const auto passing = [&](const auto& listener) {
      return [&](const std::string& sentence) {
        if (listener) guarded([&] { listener(sentence); });
      };
    };
    const auto report = [&](const StepRecord& record) {
      if (monitor_.progress)
        guarded([&] { stopping_ = !monitor_.progress(progress_of(record)) || stopping_; });
    };
    Run::Parts parts{train(options, team_,
                           {passing(monitor_.notice), passing(monitor_.warn), report},
                           std::move(source))};
    const Index failed_ranks = team_.total(thrown_ ? 1 : 0);
    if (thrown_) std::rethrow_exception(thrown_);
    if (failed_ranks > 0)
      fail(Fault::internal, "training stopped, because a callback failed on another rank");
    return Run(std::make_shared<const Run::Parts>(std::move(parts)));
  }

 private:
  void guarded(const auto& action) {
    try {
      if (!thrown_) action();
    } catch (...) {
      thrown_ = std::current_exception();
      stopping_ = true;
    }
  }

  bool wants_to_stop() {
    if (monitor_.stop && !stopping_) guarded([&] { stopping_ = monitor_.stop(); });
    return stopping_;
  }

  const Monitor& monitor_;
  Reducer alone_;
  Team team_;
  bool stopping_ = false;
  std::exception_ptr thrown_;
};

}  // namespace

bool Run::finished() const { return parts_->finished; }
std::int64_t Run::steps() const { return parts_->steps; }
std::string Run::summary() const { return parts_->summary; }

Model Run::model() const {
  const std::optional<SavedModel>& model = parts_->model;
  if (!model || (!finished() && steps() == 0))
    fail(Fault::data, "training stopped before its first step");
  return Model(std::make_shared<const Model::Parts>(*model));
}

Run train(const MatrixRef& x, const MatrixRef& y, const Options& options, const Monitor& monitor,
          const std::vector<Column>& columns, Reducer* ranks) {
  MonitoredCall call(options, monitor, ranks);
  for (const char* key : {"data", "target-data", "target"}) {
    if (options.contains(key))
      fail(Fault::options, "the option {} is for files; here the data is x and y", key);
  }
  Names targets;
  auto source =
      matrix_source(x, y, columns, read_options(options).data.reading, call.team(), targets);
  Options settings = options;
  settings["target"] = join_list(targets);
  return call.run(settings, std::move(source));
}

Run train_on_files(const Options& options, const Monitor& monitor, Reducer* ranks) {
  return MonitoredCall(options, monitor, ranks).run(options, nullptr);
}

}  // namespace shardgp
