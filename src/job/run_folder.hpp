#pragma once

#include <optional>

#include "files/folder_lock.hpp"
#include "job/run_files.hpp"
#include "job/step_status.hpp"
#include "options/job_options.hpp"

namespace shardgp {

/// Does all writing to a run's folder, on rank 0. Nothing in the folder changes before `begin`, and
/// no old file is removed until its replacement is complete on disk.
///
/// A run that overwrites another therefore starts in the subfolder `run_file::pending`. Its files
/// replace those of the old run as soon as one of them holds a model.
class RunFolder {
 public:
  /// Refuses a folder in which the run would replace one of its `inputs`. Without `--overwrite`, it
  /// also refuses to replace a user's file, or another run that is not being resumed. It writes
  /// nothing.
  static void check(const JobOptions& options, const Names& inputs);
  /// Deletes the pending files of a run that was to overwrite the one in `folder`, but was stopped
  /// before it had a model.
  static void give_up_overwrite(const Path& folder, const Notify& warn);

  /// Creates, checks and locks the folder.
  RunFolder(const JobOptions& options, const Names& inputs, Notify warn);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  /// Deletes the pending files of an overwriting run that failed before it had a model.
  ~RunFolder();

  /// Returns the checkpoint's entries, which are empty unless there is a run to resume.
  [[nodiscard]] StateDict checkpoint_to_resume();

  /// Writes the config file, and truncates the history to `history_bytes`, which was its length at
  /// the checkpoint.
  void begin(const std::string& config, Index history_bytes);

  /// Adds a line to the history. A failed write does not throw here, but in the next
  /// `flush_history`.
  void add_to_history(const StepRecord& record, const Names& validation_columns);
  [[nodiscard]] bool history_failed() const { return history_error_.has_value(); }
  /// Writes the buffered lines of the history, and returns the file's length in bytes.
  Index flush_history();

  void write_checkpoint(const StateDict& entries);
  /// Writes the model file. An unfinished model is written only if it has taken more steps than the
  /// one that is already there.
  void write_model(const StateDict& model, bool finished);
  /// Writes the model of a run that has no checkpoint, and removes that of any run it overwrites.
  void write_model_alone(const StateDict& model);
  void write_summary(const std::string& json);

 private:
  [[nodiscard]] Path pending() const { return path_ / run_file::pending; }
  /// Returns the folder that holds this run's files at present.
  [[nodiscard]] Path home() const { return is_pending_ ? pending() : path_; }
  void replace_old_run();
  void discard_pending() const;

  Path path_;
  Notify warn_;
  bool resume_;
  std::optional<FolderLock> lock_;
  bool is_pending_ = false;
  bool discards_pending_ = false;  // whether the destructor deletes the pending files
  bool resumed_ = false;
  bool newest_is_good_ = false;
  std::string unwritten_history_;
  Index history_bytes_ = 0;
  double flushed_at_ = 0;
  std::optional<Error> history_error_;
};

}  // namespace shardgp
