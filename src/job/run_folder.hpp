#pragma once

#include <optional>

#include "files/folder_lock.hpp"
#include "job/run_files.hpp"
#include "job/step_status.hpp"
#include "options/job_options.hpp"

namespace shardgp {

/// The one owner of a run's folder, on rank 0. Nothing in the folder changes before `begin`, and
/// nothing old is removed until its replacement is whole on disk.
///
/// So a run that overwrites another starts in the subfolder `run_file::pending`. Its files take the
/// old run's place as soon as one of them holds a model.
class RunFolder {
 public:
  /// Refuses a folder where the run would replace one of its `inputs` or, without `--overwrite`,
  /// a file of the user's own, or another run that it does not resume. It writes nothing.
  static void check(const JobOptions& options, const Names& inputs);
  /// Forgets a run in `folder` that was to overwrite another, and was stopped before it had a
  /// model.
  static void give_up_overwrite(const Path& folder, const Notify& warn);

  /// Creates, checks and locks the folder.
  RunFolder(const JobOptions& options, const Names& inputs, Notify warn);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  /// Gives up an overwrite that failed before it had a model.
  ~RunFolder();

  /// Empty unless there is a run to resume.
  [[nodiscard]] StateDict checkpoint_to_resume();

  /// Writes the options, and cuts the history back to the checkpoint's `history_bytes`.
  void begin(const std::string& config, Index history_bytes);

  /// Never throws: a failure is reported by the next `flush_history`.
  void add_to_history(const StepRecord& record, const Names& validation_columns);
  [[nodiscard]] bool history_failed() const { return history_error_.has_value(); }
  /// Returns the history's length in bytes.
  Index flush_history();

  void write_checkpoint(const StateDict& entries);
  /// The model of a stopped run does not replace one that has taken as many steps.
  void write_model(const StateDict& model, bool finished);
  void write_summary(const std::string& json);

 private:
  [[nodiscard]] Path pending() const { return path_ / run_file::pending; }
  /// Where this run's files are now.
  [[nodiscard]] Path home() const { return is_pending_ ? pending() : path_; }
  void replace_old_run();
  void discard_pending() const;

  Path path_;
  Notify warn_;
  bool resume_;
  std::optional<FolderLock> lock_;
  bool is_pending_ = false;
  bool discards_pending_ = false;  // on destruction
  bool resumed_ = false;
  bool newest_is_good_ = false;
  std::string unwritten_history_;
  Index history_bytes_ = 0;
  double flushed_at_ = 0;
  std::optional<Error> history_error_;
};

}  // namespace shardgp
