#pragma once

#include "files/folder_lock.hpp"
#include "job/run_files.hpp"
#include "train/options.hpp"

namespace shardgp {

/// The owner of a sweep's folder, on rank 0. Each run's own folder follows the rules of
/// `RunFolder`.
///
/// A sweep that overwrites another replaces its runs one at a time. It first marks them all as
/// superseded, so that after a stop `--resume` does not take an old run for one of its own.
class SweepFolder {
 public:
  /// The options that the `runs` share, as their checkpoints recorded them. A resumed sweep gives
  /// them to the runs that it has yet to start.
  static OptionMap saved_options(const std::vector<TrainOptions>& runs);

  /// Locks the folder, and refuses now whatever any of the `runs` would refuse later.
  SweepFolder(Path path, const std::vector<TrainOptions>& runs, const Notify& warn);
  SweepFolder(const SweepFolder&) = delete;
  SweepFolder& operator=(const SweepFolder&) = delete;
  /// Takes its marks back if the sweep failed before it replaced anything.
  ~SweepFolder();

  /// Says that the first run has ended without an error.
  void keep_marks() { marks_.clear(); }

  /// Whether the run in `folder` goes on from a checkpoint.
  [[nodiscard]] bool resumes(const Path& folder) const;
  /// False while the table of an earlier sweep still has results that this one has not reached.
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
