#include "io/model_file.hpp"

#include <algorithm>

#include "io/table_writer.hpp"

namespace shardgp {

Blocks SavedModel::save() const {
  Blocks blocks;
  blocks.set("columns", columns);
  blocks.set("rows", rows);
  blocks.nest("intake", save_fields(intake));
  for (std::size_t i = 0; i < inputs.size(); ++i)
    blocks.nest(fmt::format("inputs/{}", i), save_fields(inputs[i]));
  for (std::size_t i = 0; i < targets.size(); ++i) {
    Blocks target = targets[i].fitted.save();
    target.set("steps", targets[i].steps);
    for (const auto& [name, value] : targets[i].findings) target.set("findings/" + name, value);
    blocks.nest(fmt::format("targets/{}", i), std::move(target));
  }
  return blocks;
}

SavedModel SavedModel::load(const Blocks& blocks) {
  if (is_series(blocks))
    fail(Fault::data, "this is the model of a series; use it with the series commands");
  SavedModel model{{},
                   blocks.get<Names>("columns"),
                   blocks.get<Index>("rows"),
                   {},
                   load_fields<Intake>(blocks.part("intake"))};
  for (const Blocks& input : blocks.numbered("inputs"))
    model.inputs.push_back(load_fields<Input>(input));
  for (const Blocks& target : blocks.numbered("targets")) {
    Entry entry{Fitted::load(target), {}, target.get<Index>("steps")};
    const Blocks findings = target.part("findings");
    for (const auto& [name, value] : findings.values()) {
      entry.findings[name] = findings.get<double>(name);
    }
    model.targets.push_back(std::move(entry));
  }
  if (model.targets.empty()) fail(Fault::data, "the saved model has no targets");
  return model;
}

void protect_inputs(const Path& output, Names inputs, const Path& model) {
  inputs.push_back(model);
  for (const char* name : {run_file::model, run_file::checkpoint, run_file::previous_checkpoint,
                           run_file::config, run_file::history, run_file::summary}) {
    if (!model.empty()) inputs.push_back(model / name);
  }
  refuse_overwriting(output, inputs);
}

bool is_there(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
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
      return {std::move(archive.blocks), path == newest};
    } catch (const Damaged& damage) {
      faults.emplace_back(damage.what());
    }
  }
  if (faults.empty()) return {};
  fail(Fault::data, "{}; restore a copy, or start again with --overwrite", join(faults, ", and "));
}

Archive read_model(const Path& where, const Notify& warn) {
  std::error_code ignored;
  Archive archive;
  if (!std::filesystem::is_directory(where, ignored)) {
    archive = read_archive(where);
  } else if (is_there(where / run_file::model)) {
    archive = read_archive(where / run_file::model);
    if (!archive.blocks.has("targets/0/findings/objective")) {
      warn(fmt::format("the run in {} has not finished; using its model from the last stop",
                       where.string()));
    }
  } else {
    archive = {"checkpoint", read_checkpoint(where, warn).blocks};
    if (archive.blocks.empty()) {
      fail(Fault::missing, "{} holds no {}; name the folder that train wrote", where.string(),
           run_file::model);
    }
    warn(fmt::format("the run in {} has not finished; using its checkpoint", where.string()));
  }
  if (archive.kind == "checkpoint" && archive.blocks.get<Index>("run/step") == 0) {
    fail(Fault::data, "{} stopped before its first step; continue it with train --resume",
         where.string());
  }
  return archive;
}

}  // namespace shardgp
