#include "sweep/race_folder.hpp"

#include <cstdlib>

#include "job/run_folder.hpp"
#include "options/saved_options.hpp"
#include "sweep/sweep_folder.hpp"

namespace shardgp {
namespace {

namespace fs = std::filesystem;

Path temporary_folder() {
  std::string name = fs::temp_directory_path() / "shardgp-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to_write(name);
  return name;
}

void remove_runs_in(const Path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_directory() && holds_run(entry.path())) fs::remove_all(entry.path(), ignored);
  }
}

}  // namespace

StateDict RaceFolder::record_in(const Path& out) {
  const Path record = out / run_file::trials / run_file::race;
  return is_there(record) ? read_archive(record).entries : StateDict();
}

void RaceFolder::forget(const Path& out) {
  std::error_code ignored;
  if (fs::remove(out / run_file::trials / run_file::race, ignored))
    remove_runs_in(out / run_file::trials);
}

bool RaceFolder::is_unfinished(const Path& out) {
  return is_there(out / run_file::trials / run_file::race) && !has_current_run(out);
}

RaceFolder::RaceFolder(const TrainOptions& options, const Notify& warn) : out_(options.job.out) {
  if (out_.empty()) {
    path_ = temporary_folder();
    return;
  }
  const JobOptions& job = options.job;
  path_ = out_ / run_file::trials;
  const bool has_record = is_there(path_ / run_file::race);
  if (!has_record && is_there(path_) && !is_there(path_ / FolderLock::file_name) &&
      !fs::is_empty(path_)) {
    fail(Fault::options,
         "--method best keeps its trials in {}, which holds other files; move them, or choose "
         "another --out",
         path_.string());
  }
  lock_.emplace(path_, warn);
  RunFolder::check(job, input_files(options.given, train_options()));
  if (has_record && !job.resume && !job.overwrite) {
    fail(Fault::options,
         "{} already holds the trials of --method best; add --resume to continue them or "
         "--overwrite to start again",
         job.out);
  }
  if (job.resume && !has_record && holds_run(out_)) {
    fail(Fault::options,
         "the run in {} was not chosen by --method best; leave that option out to resume it, or "
         "start again with --overwrite",
         job.out);
  }
  if (job.resume) record_ = record_in(out_);
  has_begun_ = !record_.empty();
  if (!has_begun_ && holds_run(out_ / run_file::pending)) RunFolder::give_up_overwrite(out_, warn);
}

RaceFolder::~RaceFolder() {
  std::error_code ignored;
  if (out_.empty()) fs::remove_all(path_, ignored);
}

void RaceFolder::write_record(const StateDict& entries) {
  if (!std::exchange(has_begun_, true)) {
    remove_trials();
    has_marked_ = !out_.empty() && holds_run(out_) && !is_there(out_ / run_file::superseded);
    if (has_marked_) File::for_writing(out_ / run_file::superseded);
  }
  write_archive(path_ / run_file::race, "race", entries);
}

void RaceFolder::give_up() const {
  if (!record_.empty()) return;
  remove_trials();
  remove_file(path_ / run_file::race);
  if (has_marked_) remove_file(out_ / run_file::superseded);
}

void RaceFolder::remove_trials() const { remove_runs_in(path_); }

}  // namespace shardgp
