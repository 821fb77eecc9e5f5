#pragma once

#include <functional>
#include <map>
#include <optional>

#include "shardgp/model.hpp"
#include "shardgp/reducer.hpp"

namespace shardgp {

/// The options of `shardgp train` without the leading dashes, such as
/// `{{"inducing", "64"}, {"kernel", "rbf"}}`. No files are written unless `out` is given.
using Options = std::map<std::string, std::string>;

/// The progress of one target after a training step.
struct Progress {
  std::string target;
  std::int64_t step = 0;
  /// The step at which training will end or, while `open_ended` is true, the earliest step at which
  /// it can end.
  std::int64_t last_step = 0;
  bool open_ended = false;
  bool finished = false;
  double objective = 0;      ///< In nats, for the target in the data's units.
  bool is_estimate = false;  ///< True if the objective is estimated from a minibatch.
  std::int64_t rows = 0;     ///< The rows that this step processed, summed over the ranks.
  double seconds = 0;        ///< The training time so far, summed over all launches of the run.
  /// The name and value of each validation score. It is empty on steps without validation.
  std::vector<std::pair<std::string, double>> validation;
};

/// Callbacks that follow training and can stop it. Each is optional, and is called on the caller's
/// thread.
///
/// A request to stop on any rank stops all ranks, and so does an exception from a callback. The
/// rank that caught the exception then rethrows it, and the other ranks throw `Error`.
struct Monitor {
  /// Called after each step. Return false to stop.
  std::function<bool(const Progress&)> progress = {};
  /// Called several times a second, even while the data is loading. Return true to stop.
  std::function<bool()> stop = {};
  /// `notice` receives a sentence about each choice that was made, and `warn` one about each
  /// possible problem.
  std::function<void(const std::string&)> notice = {}, warn = {};
};

/// The outcome of training. It is the same on all ranks.
class Run {
 public:
  /// Returns false if training was stopped early. If the option `out` was given, there is then a
  /// checkpoint to resume from.
  [[nodiscard]] bool finished() const;
  [[nodiscard]] std::int64_t steps() const;
  /// Returns the model as it was when training finished or stopped. Throws `Error` if training
  /// stopped before its first step.
  [[nodiscard]] Model model() const;
  /// Returns the JSON text of the run's summary.json.
  [[nodiscard]] std::string summary() const;

  struct Parts;
  explicit Run(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

 private:
  std::shared_ptr<const Parts> parts_;
};

/// Trains one model for each column of `y`. `columns` describes the columns of `x`, followed by
/// those of `y`. By default all are numeric, the inputs are called x1, x2, …, and the targets are
/// called y (if there is one) or y1, y2, …. The columns of the options `weights` and `offset`
/// belong to `x`, like that of a known noise, but do not become inputs.
///
/// With `ranks` the call is collective, and each rank passes its own rows, which may be none.
/// Either all ranks return or all throw. shardgp/mpi.hpp has an overload that takes an MPI
/// communicator.
Run train(const MatrixRef& x, const MatrixRef& y, const Options& options = {},
          const Monitor& monitor = {}, const std::vector<Column>& columns = {},
          Reducer* ranks = nullptr);

/// Trains on the files that the option `data` names, as the command line does.
Run train_on_files(const Options& options, const Monitor& monitor = {}, Reducer* ranks = nullptr);

}  // namespace shardgp
