#pragma once

#include "files/folder_lock.hpp"
#include "train/options.hpp"

namespace shardgp {

/// The owner of the subfolder in which `--method best` keeps its record and its trials, on rank 0.
/// The winner is an ordinary run in the folder above. A run that is already there is marked as
/// superseded, and stays until the winner has a model.
class RaceFolder {
 public:
  /// Returns whether `out` holds a race whose winner has not started to train.
  static bool is_unfinished(const Path& out);

  /// Returns the record of the race that chose the run in `out`, which is empty if none did.
  static StateDict record_in(const Path& out);
  /// Removes any race from `out`, whose run is being replaced by one of another kind.
  static void forget(const Path& out);

  /// Refuses now whatever the winner's run would refuse later. If the options name no folder, the
  /// trials go into a temporary one.
  RaceFolder(const TrainOptions& options, const Notify& warn);
  RaceFolder(const RaceFolder&) = delete;
  RaceFolder& operator=(const RaceFolder&) = delete;
  ~RaceFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  /// Returns the record of the race to resume, which is empty if a new one starts.
  [[nodiscard]] const StateDict& record() const { return record_; }

  /// The first record of a new race replaces any earlier race.
  void write_record(const StateDict& entries);
  /// Undoes a new race that failed before it had a result.
  void give_up() const;
  void remove_trials() const;

 private:
  Path out_;
  Path path_;
  std::optional<FolderLock> lock_;
  StateDict record_;
  bool has_begun_ = false;
  bool has_marked_ = false;
};

}  // namespace shardgp
