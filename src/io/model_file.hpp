#pragma once

#include <map>

#include "inference/gp.hpp"
#include "io/archive.hpp"
#include "io/input.hpp"

namespace shardgp {

/// What `model.h5` holds. A checkpoint holds the same entries, and more.
struct SavedModel {
  struct Entry {
    Fitted fitted;
    /// Measured on all rows when training ended: `objective` and, for a sparse model with Gaussian
    /// noise, the bounds. A stopped run has none.
    std::map<std::string, double> findings;
    Index steps = 0;
  };

  std::vector<Entry> targets;  ///< independent models of the same features
  Names columns;               ///< of the training table
  Index rows = 0;
  std::vector<Input> inputs;
  Intake intake;

  [[nodiscard]] const Specification& spec(std::size_t target = 0) const {
    return targets[target].fitted.gp->spec();
  }
  [[nodiscard]] Blocks save() const;
  static SavedModel load(const Blocks& blocks);
};

/// Whether a model or a checkpoint is that of a series, and not of a table.
inline bool is_series(const Blocks& blocks) { return blocks.has("series/block"); }

/// Reads a model or checkpoint file, or the model of a run's folder. A run that was killed has
/// none, and gives its checkpoint.
Archive read_model(const Path& where, const Notify& warn);

/// The newest good checkpoint in a folder.
struct FoundCheckpoint {
  Blocks blocks;  ///< empty if there is none
  bool is_newest = false;
};
FoundCheckpoint read_checkpoint(const Path& folder, const Notify& warn);

namespace run_file {
constexpr const char* model = "model.h5";
constexpr const char* checkpoint = "checkpoint.h5";
constexpr const char* previous_checkpoint = "checkpoint.prev.h5";
constexpr const char* config = "config.ini";
constexpr const char* history = "history.csv";
constexpr const char* summary = "summary.json";
}  // namespace run_file

/// Refuses an output that is one of the `inputs`, the model, or a file of the model's run.
void protect_inputs(const Path& output, Names inputs, const Path& model);

/// False where that cannot be found out, too.
bool is_there(const Path& path);

}  // namespace shardgp
