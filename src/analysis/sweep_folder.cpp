#include "analysis/sweep_folder.hpp"

#include <algorithm>

#include "train/run_folder.hpp"
#include "train/settings.hpp"

namespace shardgp {

SweepFolder::SweepFolder(Path path, const std::vector<Settings>& runs, const Notify& warn)
    : path_(std::move(path)), lock_(path_, warn) {
  const TrainOptions first = read_options(runs.front());
  const Names inputs = input_files(runs.front());
  resume_ = first.resume;
  check_results(inputs, first.overwrite);
  for (const Settings& run : runs) {
    RunFolder::check(read_options(run), inputs);
    runs_.emplace_back(run.at("out"));
    protect_inputs(runs_.back() / sweep_file::start, inputs);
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

bool SweepFolder::resumes(const Path& folder) const {
  return resume_ && (holds_run(folder / run_file::pending) ||
                     (holds_run(folder) && !is_there(folder / run_file::superseded)));
}

bool SweepFolder::may_write_results_after(std::size_t run) const {
  const auto is_finished = [](const Path& later) {
    const std::string objective = "targets/0/findings/objective";
    return peek_archive(later / run_file::model, {objective}).value_or(Blocks()).has(objective);
  };
  return !holds_sweep(path_) ||
         std::ranges::none_of(std::span(runs_).subspan(run + 1), is_finished);
}

}  // namespace shardgp
