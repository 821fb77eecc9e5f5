#pragma once

#include <optional>

#include "io/model_file.hpp"
#include "train/options.hpp"
#include "train/trainee.hpp"

namespace shardgp {

/// A run's folder, held by rank 0 alone. Nothing in it changes before `begin`.
class RunFolder {
 public:
  /// Creates and locks the folder. Refuses an existing run, unless told to resume or overwrite it.
  RunFolder(const TrainOptions& options, Notify warn);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  /// Removes a folder that it created and never used.
  ~RunFolder();

  /// Empty unless there is a run to resume.
  [[nodiscard]] Blocks checkpoint_to_resume();

  /// Takes the folder over: clears what an overwritten run left, or cuts the history back to the
  /// checkpoint's `history_bytes`.
  void begin(const std::string& config, Index history_bytes);

  /// Never throws: a failure is reported by the next `flush_history`.
  void add_to_history(const StepRecord& record, const Names& validation_columns);
  [[nodiscard]] bool history_failed() const { return history_error_.has_value(); }
  /// Returns the history's length in bytes.
  Index flush_history();

  void write_checkpoint(const Blocks& blocks);
  void write_model(const Blocks& model) const;
  void write_summary(const std::string& json) const;

 private:
  void lock();
  void remove(const char* name) const;

  Path path_;
  Notify warn_;
  bool resume_;
  bool created_ = false;
  bool begun_ = false;
  bool resumed_ = false;
  bool newest_is_good_ = false;
  std::unique_ptr<File> lock_;
  std::string unwritten_history_;
  Index history_bytes_ = 0;
  double flushed_at_ = 0;
  std::optional<Error> history_error_;
};

}  // namespace shardgp
