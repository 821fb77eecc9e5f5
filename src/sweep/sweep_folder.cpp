#include "sweep/sweep_folder.hpp"

#include <algorithm>
#include <set>

#include "job/run_folder.hpp"
#include "options/saved_options.hpp"

namespace shardgp {

namespace {

void check_start(const Path& start, const Names& inputs, bool overwrite) {
  protect_inputs(start, inputs);
  if (overwrite || !is_there(start) || is_archive(start)) return;
  fail(Fault::options,
       "the sweep would replace {}, which no sweep wrote; move it, choose another --out, or add "
       "--overwrite to replace it",
       start.string());
}

}  // namespace

bool has_current_run(const Path& folder) {
  return holds_run(folder / run_file::pending) ||
         (holds_run(folder) && !is_there(folder / run_file::superseded));
}

OptionMap SweepFolder::saved_options(const std::vector<TrainOptions>& runs) {
  std::vector<Path> folders;
  for (const TrainOptions& run : runs) folders.emplace_back(run.job.out);
  if (std::ranges::any_of(folders, has_current_run))
    std::erase_if(folders, std::not_fn(has_current_run));
  Names entries;
  for (const Option& option : train_options()) entries.push_back("settings/" + option.name);
  OptionMap found;
  std::set<std::string> batch_sizes;
  for (const Path& run : folders) {
    const Path home = holds_run(run / run_file::pending) ? run / run_file::pending : run;
    const StateDict saved =
        peek_archive(home / run_file::checkpoint, entries).value_or(StateDict()).part("settings");
    for (const Option& option : train_options()) {
      if (saved.has(option.name) && saved.get<std::string>(option.name) != option.fallback)
        found.try_emplace(option.name, saved.get<std::string>(option.name));
    }
    if (saved.has("batch-size")) batch_sizes.insert(saved.get<std::string>("batch-size"));
  }
  if (batch_sizes.size() > 1) found["batch-size"] = "scaled";  // Nothing else makes them differ.
  for (const char* own : {"method", "inducing", "inducing-file", "init-from"}) found.erase(own);
  return found;
}

SweepFolder::SweepFolder(Path path, const std::vector<TrainOptions>& runs, const Notify& warn)
    : path_(std::move(path)), lock_(path_, warn) {
  const JobOptions& first = runs.front().job;
  const Names inputs = input_files(runs.front().given, train_options());
  resume_ = first.resume;
  check_results(inputs, first.overwrite);
  for (const TrainOptions& run : runs) {
    RunFolder::check(run.job, inputs);
    runs_.emplace_back(run.job.out);
    check_start(runs_.back() / sweep_file::start, inputs, first.overwrite);
  }
  if (resume_ && std::ranges::none_of(runs_, has_current_run)) {
    // If a later sweep marked these runs as superseded, it left no run of its own, so the earlier
    // sweep is the one to resume.
    for (const Path& run : runs_) remove_file(run / run_file::superseded);
  }
  for (const Path& run : runs_) {
    const Path mark = run / run_file::superseded;
    if (!first.overwrite || !holds_run(run)) continue;
    RunFolder::give_up_overwrite(run, warn);
    if (is_there(mark)) continue;
    File::for_writing(mark);
    marks_.push_back(mark);
  }
}

SweepFolder::~SweepFolder() {
  if (holds_model(runs_.front()) && !is_there(runs_.front() / run_file::superseded)) return;
  std::error_code ignored;
  for (const Path& mark : marks_) std::filesystem::remove(mark, ignored);
}

void SweepFolder::check_results(const Names& inputs, bool overwrite) const {
  for (const char* name : sweep_file::all) {
    protect_inputs(path_ / name, inputs);
    if (overwrite || !is_there(path_ / name) || holds_sweep(path_)) continue;
    fail(Fault::options,
         "a sweep in {} would replace {}, which no sweep wrote; move it, choose another --out, or "
         "add --overwrite to replace it",
         path_.string(), (path_ / name).string());
  }
}

bool SweepFolder::resumes(const Path& folder) const { return resume_ && has_current_run(folder); }

bool SweepFolder::may_write_results_after(std::size_t run) const {
  const auto is_finished = [](const Path& later) {
    const std::string objective = "targets/0/findings/objective";
    return peek_archive(later / run_file::model, {objective}).value_or(StateDict()).has(objective);
  };
  return !holds_sweep(path_) ||
         std::ranges::none_of(std::span(runs_).subspan(run + 1), is_finished);
}

}  // namespace shardgp
