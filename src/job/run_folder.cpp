#include "job/run_folder.hpp"

#include <algorithm>

#include "files/ini.hpp"
#include "files/replacement.hpp"
#include "options/config_file.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {
namespace {

constexpr std::string_view history_header = "step,target,objective,seconds";

// Returns whether the folder's config file was written by a run in that folder. The heading is not
// enough: users often copy a run's config file, but the copy's `out` names another folder.
bool is_config_of(const Path& folder) {
  const Path file = folder / run_file::config;
  return File::for_reading(file).head(256).starts_with(config_heading) &&
         std::ranges::any_of(read_ini(file), [&](const IniEntry& entry) {
           return entry.key == "out" && is_same_file(entry.value, folder);
         });
}

// Returns whether an existing file was left by a run in this folder, rather than made by the user.
bool was_written_by_a_run(const Path& folder, std::string_view name) {
  try {
    if (name == run_file::config) return is_config_of(folder);
    const std::string head = File::for_reading(folder / name).head(256);
    if (name == run_file::history) return head.empty() || head.starts_with(history_header);
    if (name == run_file::summary)
      return head.starts_with("{\n  \"status\"") && head.find("\"ranks\"") != std::string::npos;
    return is_archive(folder / name);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void RunFolder::check(const JobOptions& options, const Names& inputs) {
  const Path folder = options.out;
  for (const std::string& input : inputs) {
    for (const char* name : run_file::all) {
      if (!is_same_file(input, folder / name) &&
          !is_same_file(input, folder / run_file::pending / name))
        continue;
      fail(Fault::options,
           "{} is an input, and a run in {} would replace it with its own {}; rename it, or choose "
           "another --out",
           input, options.out, name);
    }
  }
  const bool has_run = holds_run(folder) || holds_run(folder / run_file::pending);
  if (options.overwrite || (options.resume && has_run)) return;
  for (const char* name : run_file::all) {
    if (!is_there(folder / name)) continue;
    if (!was_written_by_a_run(folder, name)) {
      fail(Fault::options,
           "a run in {} would replace {}, which no run there wrote; move it, choose another --out, "
           "or add --overwrite to replace it",
           options.out, (folder / name).string());
    }
    if (has_run) break;
  }
  if (!has_run) return;
  fail(Fault::options,
       "{} already holds a run; add --resume to continue it or --overwrite to replace it",
       options.out);
}

void RunFolder::give_up_overwrite(const Path& folder, const Notify& warn) {
  JobOptions options;
  options.out = folder;
  options.overwrite = true;
  RunFolder(options, {}, warn).discard_pending();
}

RunFolder::RunFolder(const JobOptions& options, const Names& inputs, Notify warn)
    : path_(options.out), warn_(std::move(warn)), resume_(options.resume) {
  lock_.emplace(path_, warn_);
  check(options, inputs);
  // This completes a replacement during which an earlier job was killed.
  if (holds_model(pending())) replace_old_run();
  is_pending_ = resume_ ? holds_run(pending()) : holds_run(path_);
}

RunFolder::~RunFolder() {
  if (discards_pending_ && !holds_model(pending())) discard_pending();
}

StateDict RunFolder::checkpoint_to_resume() {
  if (!resume_) return {};
  if (is_pending_ && holds_model(path_)) {
    warn_(fmt::format(
        "resuming the run that overwrites {}; to resume the earlier run instead, delete {} before "
        "the new one has a checkpoint with a model",
        path_.string(), pending().string()));
  }
  FoundCheckpoint found = read_checkpoint(home(), warn_);
  if (found.entries.empty() && is_there(path_ / run_file::model)) {
    fail(
        Fault::missing,
        "{} holds a model but no {} to resume; train on from it with --init-from and another --out",
        path_.string(), run_file::checkpoint);
  }
  resumed_ = !found.entries.empty();
  newest_is_good_ = found.is_newest;
  return std::move(found.entries);
}

void RunFolder::discard_pending() const {
  std::error_code ignored;
  for (const char* name : run_file::all) {
    std::filesystem::remove(pending() / name, ignored);
    remove_drafts_of(pending() / name);
  }
  std::filesystem::remove(pending(), ignored);
}

// The job may be killed at any line. As long as the pending folder holds a model, readers use that
// model and the next job calls this function again. So the files that hold the model move last.
void RunFolder::replace_old_run() {
  File::sync_folder(path_);
  for (const char* name :
       {run_file::superseded, run_file::summary, run_file::model, run_file::previous_checkpoint})
    remove_file(path_ / name);
  for (const char* name : {run_file::config, run_file::history, run_file::previous_checkpoint,
                           run_file::checkpoint, run_file::model}) {
    if (is_there(pending() / name)) move_file(pending() / name, path_ / name);
  }
  File::sync_folder(path_);
  discard_pending();
  is_pending_ = discards_pending_ = false;
}

void RunFolder::begin(const std::string& config, Index history_bytes) {
  for (const char* name : run_file::all) remove_drafts_of(path_ / name);
  if (!(is_pending_ && resumed_)) {
    discard_pending();
    discards_pending_ = is_pending_;
  }
  create_folder(home());
  replace_text(home() / run_file::config, config);
  const Path history = home() / run_file::history;
  std::string kept = is_there(history) ? File::for_reading(history).head(history_bytes) : "";
  kept.resize(kept.rfind('\n') + 1);
  replace_text(history, kept);
  history_bytes_ = std::ssize(kept);
}

void RunFolder::add_to_history(const StepRecord& record, const Names& validation_columns) {
  std::string& text = unwritten_history_;
  if (history_bytes_ == 0 && text.empty()) {
    text = history_header;
    for (const std::string& name : validation_columns) text += ",validation_" + name;
    text += '\n';
  }
  text += fmt::format("{},{},{},{:.3f}", record.status.step, csv_cell(record.target),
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
  File::for_appending(home() / run_file::history).write(unwritten_history_);
  history_bytes_ += std::ssize(std::exchange(unwritten_history_, {}));
  return history_bytes_;
}

void RunFolder::write_checkpoint(const StateDict& entries) {
  // A damaged newest file must not take the place of the good one before it.
  write_archive(home() / run_file::checkpoint, "checkpoint", entries,
                newest_is_good_ ? home() / run_file::previous_checkpoint : Path());
  newest_is_good_ = true;
  remove_file(home() / run_file::summary);  // it described an earlier launch
  if (is_pending_ && steps_in(entries) > 0) replace_old_run();
}

void RunFolder::write_model(const StateDict& model, bool finished) {
  if (!finished && steps_in(model) <= steps_in(home() / run_file::model)) return;
  write_archive(home() / run_file::model, "model", model);
  if (is_pending_) replace_old_run();
}

void RunFolder::write_model_alone(const StateDict& model) {
  write_archive(home() / run_file::model, "model", model);
  if (!is_pending_) return;
  remove_file(path_ / run_file::checkpoint);
  replace_old_run();
}

void RunFolder::write_summary(const std::string& json) {
  replace_text(home() / run_file::summary, json);
  discards_pending_ = false;
}

}  // namespace shardgp
