#pragma once

#include <functional>
#include <map>
#include <optional>

#include "shardgp/model.hpp"
#include "shardgp/reducer.hpp"

namespace shardgp {

/// The options of `shardgp train`, without their dashes: `{{"inducing", "64"}, {"kernel", "rbf"}}`.
/// Without `out`, nothing is written.
using Options = std::map<std::string, std::string>;

/// One step of one target.
struct Progress {
  std::string target;
  std::int64_t step = 0;
  std::int64_t last_step = 0;  ///< or, while `open_ended`, the earliest that it can be
  bool open_ended = false;
  bool finished = false;
  double objective = 0;      ///< in nats, in the data's units
  bool is_estimate = false;  ///< the objective comes from a batch of the rows
  std::int64_t rows = 0;     ///< that the step passed over, on all ranks
  double seconds = 0;        ///< of training, over all launches of the run
  std::vector<std::pair<std::string, double>> validation;  ///< on the steps that have it
};

/// How training talks to its caller. Each is optional, and is called on the caller's thread. A
/// request to stop on any rank stops all, and so does an exception. That rank then throws it on,
/// and the others throw `Error`.
struct Monitor {
  /// After each step. False asks to stop.
  std::function<bool(const Progress&)> progress = {};
  /// Several times a second, while loading too. True asks to stop.
  std::function<bool()> stop = {};
  /// A sentence about a choice that was made, or about something amiss.
  std::function<void(const std::string&)> notice = {}, warn = {};
};

/// How training ended. It is the same on all ranks.
class Run {
 public:
  /// False if it was stopped. With the option `out` there is then a checkpoint to resume.
  [[nodiscard]] bool finished() const;
  [[nodiscard]] std::int64_t steps() const;
  /// As it stands. Throws `Error` if training stopped before its first step.
  [[nodiscard]] Model model() const;
  /// The JSON of a run's summary.json.
  [[nodiscard]] std::string summary() const;

  struct Parts;
  explicit Run(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

 private:
  std::shared_ptr<const Parts> parts_;
};

/// Trains one model for each column of `y`. `columns` describes those of `x` and then those of `y`;
/// by default they are numbers called x1, x2, … and y, or y1, y2, ….
///
/// With `ranks` the call is collective, and each rank passes its own rows, which may be none. All
/// ranks return, or all throw. shardgp/mpi.hpp does this over an MPI communicator.
Run train(const MatrixRef& x, const MatrixRef& y, const Options& options = {},
          const Monitor& monitor = {}, const std::vector<Column>& columns = {},
          Reducer* ranks = nullptr);

/// Trains on the files that the option `data` names, as the command line does.
Run train_on_files(const Options& options, const Monitor& monitor = {}, Reducer* ranks = nullptr);

}  // namespace shardgp
