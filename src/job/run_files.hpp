#pragma once

#include <array>

#include "archives/archive.hpp"

/// The names of the files in a run's folder, for any command that needs to find them.
namespace shardgp {

namespace run_file {
constexpr const char* model = "model.h5";
constexpr const char* checkpoint = "checkpoint.h5";
constexpr const char* previous_checkpoint = "checkpoint.prev.h5";
constexpr const char* config = "config.ini";
constexpr const char* history = "history.csv";
constexpr const char* summary = "summary.json";
inline constexpr std::array archives = {model, checkpoint, previous_checkpoint};
inline constexpr std::array all = {model,  checkpoint, previous_checkpoint,
                                   config, history,    summary};

/// The folder in which a run that overwrites another keeps its files until it has a model.
constexpr const char* pending = ".pending";
/// Marks a run that a sweep is going to overwrite. It is removed with that run.
constexpr const char* superseded = ".superseded";
/// The subfolder of `--method best`, and the record of its trials in that subfolder.
constexpr const char* trials = "trials";
constexpr const char* race = "race.h5";
}  // namespace run_file

namespace sweep_file {
constexpr const char* table = "sweep.csv";
constexpr const char* json = "sweep.json";
constexpr const char* chart = "sweep.svg";
inline constexpr std::array all = {table, json, chart};
/// The smaller model from which a run of the sweep was started. It is in that run's folder.
constexpr const char* start = "start.h5";
}  // namespace sweep_file

/// Whether a folder has a model or a checkpoint, even a damaged one or one from before step 1.
bool holds_run(const Path& folder);
/// Whether a folder has a model, or a checkpoint that holds one.
bool holds_model(const Path& folder);
/// Whether a sweep has written its results into a folder.
bool holds_sweep(const Path& folder);

/// Returns the number of steps in a model or a checkpoint, summed over its targets.
Index steps_in(const StateDict& entries);
/// Returns the same count for a file, without reading all of it, or -1 if it cannot be opened.
Index steps_in(const Path& archive);

/// The newest good checkpoint in a folder.
struct FoundCheckpoint {
  StateDict entries;  ///< empty if there is none
  bool is_newest = false;
  int version = format_version;  ///< the version of the file format that it was written in
};
FoundCheckpoint read_checkpoint(const Path& folder, const Notify& warn);

/// Reads a model or checkpoint file, or the newest state in a run's folder: its model, or its
/// checkpoint if that has taken more steps.
Archive read_model(const Path& where, const Notify& warn);

/// Refuses an output that is one of the `inputs`.
void protect_inputs(const Path& output, const Names& inputs);
/// Checks the path for a table, a sound or a report. Refuses one of the `inputs`, a model, and the
/// files of a run or a sweep. Any other existing file may be replaced.
void check_output(const Path& output, const Names& inputs);

}  // namespace shardgp
