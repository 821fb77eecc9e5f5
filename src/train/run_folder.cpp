#include "train/run_folder.hpp"

#include <algorithm>
#include <thread>

#include "io/table_writer.hpp"

namespace shardgp {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".lock";

}  // namespace

RunFolder::RunFolder(const TrainOptions& options, Notify warn)
    : path_(options.out), warn_(std::move(warn)), resume_(options.resume) {
  std::error_code error;
  created_ = fs::create_directories(path_, error);
  if (error) {
    errno = error.value();
    fail_to_write(path_);
  }
  lock();
  const auto holds = [&](const char* name) { return is_there(path_ / name); };
  if (!options.resume && !options.overwrite &&
      (holds(run_file::model) || holds(run_file::checkpoint) ||
       holds(run_file::previous_checkpoint))) {
    fail(Fault::options,
         "{} already holds a run; add --resume to continue it or --overwrite to replace it",
         path_.string());
  }
  File::scratch(path_);  // so that a folder that cannot be written to is refused now
}

RunFolder::~RunFolder() {
  if (!created_ || begun_) return;
  std::error_code ignored;
  fs::remove(path_ / lock_name, ignored);
  fs::remove(path_, ignored);
}

void RunFolder::lock() {
  lock_ = std::make_unique<File>(File::for_appending(path_ / lock_name));
  // The surviving ranks of a killed job take a second or two to go.
  for (int tries = 0; tries < 100; ++tries) {
    const auto taken = lock_->try_lock();
    if (!taken)
      warn_(fmt::format("{} cannot be locked, so nothing keeps a second job out of it",
                        path_.string()));
    if (taken.value_or(true)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }
  fail(Fault::write,
       "{} is locked by another job that is still running; wait for it, or choose another --out",
       path_.string());
}

Blocks RunFolder::checkpoint_to_resume() {
  if (!resume_) return {};
  FoundCheckpoint found = read_checkpoint(path_, warn_);
  if (found.blocks.empty() && is_there(path_ / run_file::model)) {
    fail(
        Fault::missing,
        "{} holds a model but no {} to resume; train on from it with --init-from and another --out",
        path_.string(), run_file::checkpoint);
  }
  resumed_ = !found.blocks.empty();
  newest_is_good_ = found.is_newest;
  return std::move(found.blocks);
}

void RunFolder::remove(const char* name) const {
  std::error_code error;
  fs::remove(path_ / name, error);
  errno = error.value();
  if (error) fail_to_write(path_ / name);
}

void RunFolder::begin(const std::string& config, Index history_bytes) {
  replace_text(path_ / run_file::config, config);
  begun_ = true;
  remove(run_file::summary);
  if (!resumed_) {
    for (const char* name : {run_file::model, run_file::previous_checkpoint, run_file::checkpoint})
      remove(name);
  }
  const Path history = path_ / run_file::history;
  std::string kept = is_there(history) ? File::for_reading(history).head(history_bytes) : "";
  kept.resize(kept.rfind('\n') + 1);
  replace_text(history, kept);
  history_bytes_ = std::ssize(kept);
}

void RunFolder::add_to_history(const StepRecord& record, const Names& validation_columns) {
  std::string& text = unwritten_history_;
  if (history_bytes_ == 0 && text.empty()) {
    text = "step,target,objective,seconds";
    for (const std::string& name : validation_columns) text += ",validation_" + name;
    text += '\n';
  }
  text += fmt::format("{},{},{},{:.3f}", record.standing.step, csv_cell(record.target),
                      record.objective, record.seconds);
  for (std::size_t c = 0; c < validation_columns.size(); ++c) {
    text += record.validation.empty() ? "," : fmt::format(",{}", record.validation[c].second);
  }
  text += '\n';
  if (record.seconds < flushed_at_ + 1) return;
  flushed_at_ = record.seconds;
  try {
    flush_history();
  } catch (const Error& error) {
    history_error_ = error;
  }
}

Index RunFolder::flush_history() {
  if (history_error_) throw Error(*history_error_);
  File::for_appending(path_ / run_file::history).write(unwritten_history_);
  history_bytes_ += std::ssize(std::exchange(unwritten_history_, {}));
  return history_bytes_;
}

void RunFolder::write_checkpoint(const Blocks& blocks) {
  // A damaged newest file must not take the place of the good one before it.
  write_archive(path_ / run_file::checkpoint, "checkpoint", blocks,
                newest_is_good_ ? path_ / run_file::previous_checkpoint : Path());
  newest_is_good_ = true;
}

void RunFolder::write_model(const Blocks& model) const {
  write_archive(path_ / run_file::model, "model", model);
}

void RunFolder::write_summary(const std::string& json) const {
  replace_text(path_ / run_file::summary, json);
}

}  // namespace shardgp
