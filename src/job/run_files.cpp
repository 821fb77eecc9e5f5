#include "job/run_files.hpp"

#include <algorithm>

namespace shardgp {
namespace {

std::string steps_entry(Index target) { return fmt::format("targets/{}/steps", target); }

Index steps_of_checkpoint(const Path& folder) {
  const Index newest = steps_in(folder / run_file::checkpoint);
  return newest >= 0 ? newest : steps_in(folder / run_file::previous_checkpoint);
}

// Returns the folder's newest good checkpoint if it has more than `steps` steps, and otherwise an
// empty one.
FoundCheckpoint checkpoint_after(Index steps, const Path& folder, const Notify& warn) {
  if (steps_of_checkpoint(folder) <= steps) return {};
  try {
    const FoundCheckpoint found = read_checkpoint(folder, warn);
    return steps_in(found.entries) > steps ? found : FoundCheckpoint();
  } catch (const Damaged& damage) {
    warn(fmt::format("the run in {} went on after its model was written, but {}", folder.string(),
                     damage.what()));
    return {};
  }
}

[[noreturn]] void refuse_folder_without_run(const Path& folder) {
  if (is_there(folder / run_file::trials / run_file::race))
    fail(Fault::missing,
         "the trials of --method best in {} are not finished; add --resume to train to go on",
         folder.string());
  fail(Fault::missing, "{} holds no {}; name {}", folder.string(), run_file::model,
       holds_sweep(folder) ? "the folder of one of this sweep's runs"
                           : "the folder that train wrote");
}

// Reads the model in `folder`, or its checkpoint if that is newer. `run` is the folder that the
// user named, and appears in messages.
Archive read_newest(const Path& folder, const Path& run, const Notify& warn) {
  if (!is_there(folder / run_file::model)) {
    const FoundCheckpoint found = read_checkpoint(folder, warn);
    Archive archive{"checkpoint", found.entries, found.version};
    if (archive.entries.empty()) refuse_folder_without_run(run);
    warn(fmt::format("the run in {} has not finished; using its checkpoint", run.string()));
    return archive;
  }
  Archive model = read_archive(folder / run_file::model);
  const FoundCheckpoint newer = checkpoint_after(steps_in(model.entries), folder, warn);
  if (!newer.entries.empty()) {
    warn(fmt::format(
        "the run in {} has not finished; using its checkpoint of step {}, which is newer than {}",
        run.string(), newer.entries.get<Index>("run/step"), run_file::model));
    return {"checkpoint", newer.entries, newer.version};
  }
  if (!model.entries.has("targets/0/findings/objective")) {
    warn(fmt::format("the run in {} has not finished; using its model from the last stop",
                     run.string()));
  }
  return model;
}

Archive read_folder(const Path& run, const Notify& warn) {
  const Path pending = run / run_file::pending;
  if (holds_model(pending)) {
    try {
      return read_newest(pending, run, warn);
    } catch (const Error&) {
      // If the model is gone, its job has just moved it into `run`, where it is read below.
      if (holds_model(pending)) throw;
    }
  } else if (holds_run(pending) && holds_model(run)) {
    warn(fmt::format("the run that overwrites {} has no model yet; using the earlier run's",
                     run.string()));
  }
  return read_newest(run, run, warn);
}

}  // namespace

bool holds_run(const Path& folder) {
  return std::ranges::any_of(run_file::archives,
                             [&](const char* name) { return is_there(folder / name); });
}

bool holds_model(const Path& folder) {
  return is_there(folder / run_file::model) || steps_of_checkpoint(folder) > 0;
}

bool holds_sweep(const Path& folder) {
  const Path json = folder / sweep_file::json;
  std::error_code ignored;
  return std::filesystem::is_regular_file(json, ignored) &&
         File::for_reading(json).head(64).starts_with("{\n  \"recommended\": {\n    \"method\"");
}

Index steps_in(const StateDict& entries) {
  Index steps = 0;
  for (Index i = 0; entries.has(steps_entry(i)); ++i) steps += entries.get<Index>(steps_entry(i));
  return steps;
}

Index steps_in(const Path& archive) {
  // Each round asks for at least twice as many targets, until the last one asked for is absent.
  for (Names names;;) {
    for (Index i = std::ssize(names), end = 2 * i + 4; i < end; ++i)
      names.push_back(steps_entry(i));
    const auto found = peek_archive(archive, names);
    if (!found) return -1;
    if (!found->has(names.back())) return steps_in(*found);
  }
}

FoundCheckpoint read_checkpoint(const Path& folder, const Notify& warn) {
  const Path newest = folder / run_file::checkpoint;
  const Path previous = folder / run_file::previous_checkpoint;
  Names faults;
  for (const Path& path : {newest, previous}) {
    try {
      if (!is_there(path)) continue;
      Archive archive = read_archive(path);
      if (archive.kind != "checkpoint") throw Damaged(path.string() + " is not a checkpoint");
      if (path == previous) {
        warn(fmt::format("{}; using {} instead",
                         faults.empty() ? newest.string() + " is missing" : faults[0],
                         path.string()));
      }
      return {std::move(archive.entries), path == newest, archive.version};
    } catch (const Damaged& damage) {
      faults.emplace_back(damage.what());
    }
  }
  if (faults.empty()) return {};
  throw Damaged(join(faults, ", and ") + "; restore a copy, or start again with --overwrite");
}

Archive read_model(const Path& where, const Notify& warn) {
  std::error_code ignored;
  Archive archive = std::filesystem::is_directory(where, ignored) ? read_folder(where, warn)
                                                                  : read_archive(where);
  if (archive.kind == "checkpoint" && archive.entries.get<Index>("run/step") == 0) {
    fail(Fault::data,
         "{} has only a checkpoint from before its first step; wait if it is still running, or "
         "else continue it with train --resume",
         where.string());
  }
  return archive;
}

void protect_inputs(const Path& output, const Names& inputs) {
  if (std::ranges::any_of(inputs, [&](const auto& input) { return is_same_file(output, input); }))
    fail(Fault::options, "the output {} is also an input; choose another name", output.string());
}

void check_output(const Path& output, const Names& inputs) {
  if (output.empty() || is_stream(output)) return;
  protect_inputs(output, inputs);
  std::error_code ignored;
  const Path file = std::filesystem::weakly_canonical(std::filesystem::absolute(output), ignored);
  const auto is_among = [&](const auto& names) {
    return std::ranges::count(names, file.filename().string()) > 0;
  };
  const char* what = nullptr;
  if (peek_archive(file)) what = "a model or a checkpoint";
  if (is_among(run_file::all) && holds_run(file.parent_path())) what = "one of a run's own files";
  if (is_among(sweep_file::all) && holds_sweep(file.parent_path())) what = "a sweep's result";
  if (what != nullptr)
    fail(Fault::options, "the output {} is {}; choose another name", output.string(), what);
}

}  // namespace shardgp
