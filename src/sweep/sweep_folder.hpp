#pragma once

#include "files/folder_lock.hpp"
#include "job/run_files.hpp"
#include "train/options.hpp"

namespace shardgp {

/// Returns whether a folder has a run that is not marked as superseded.
bool has_current_run(const Path& folder);

/// The owner of a sweep's folder, on rank 0. Each run's own folder follows the rules of
/// `RunFolder`.
///
/// A sweep that overwrites another replaces its runs one at a time. It first marks them all as
/// superseded, so that after a stop `--resume` does not mistake an old run for one of the new
/// sweep's.
class SweepFolder {
 public:
  /// Returns the options that the `runs` share, as their checkpoints recorded them. A resumed sweep
  /// gives them to the runs that it has yet to start.
  static OptionMap saved_options(const std::vector<TrainOptions>& runs);

  /// Locks the folder, and refuses now whatever any of the `runs` would refuse later.
  SweepFolder(Path path, const std::vector<TrainOptions>& runs, const Notify& warn);
  SweepFolder(const SweepFolder&) = delete;
  SweepFolder& operator=(const SweepFolder&) = delete;
  /// Removes the marks that it put on old runs, if the sweep failed before it replaced any of them.
  ~SweepFolder();

  /// Makes the marks on the old runs permanent. Call it once the first run has ended without an
  /// error.
  void keep_marks() { marks_.clear(); }

  /// Returns whether the run in `folder` resumes from a checkpoint.
  [[nodiscard]] bool resumes(const Path& folder) const;
  /// Returns false while an earlier sweep's table has results for runs after `run`, which writing
  /// the table now would lose.
  [[nodiscard]] bool may_write_results_after(std::size_t run) const;

 private:
  void check_results(const Names& inputs, bool overwrite) const;

  Path path_;
  FolderLock lock_;
  std::vector<Path> runs_;
  bool resume_ = false;
  std::vector<Path> marks_;
};

}  // namespace shardgp
