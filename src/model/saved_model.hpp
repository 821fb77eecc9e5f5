#pragma once

#include <map>

#include "core/state_dict.hpp"
#include "model/fitted_gp.hpp"
#include "model/input.hpp"

namespace shardgp {

/// What `model.h5` holds. A checkpoint holds the same entries, and more.
struct SavedModel {
  struct Entry {
    FittedGp fitted;
    /// Measured on all rows when training ended: `objective` and, for a sparse model with Gaussian
    /// noise, the bounds. A stopped run has none.
    std::map<std::string, double> findings;
    Index steps = 0;
  };

  std::vector<Entry> targets;  ///< independent models of the same features
  Names columns;               ///< of the training table
  Index rows = 0;
  std::vector<Input> inputs;
  RowUsage usage;

  [[nodiscard]] const Specification& spec(std::size_t target = 0) const {
    return targets[target].fitted.gp->spec();
  }
  [[nodiscard]] Names target_names() const {
    Names names;
    for (const Entry& entry : targets) names.push_back(entry.fitted.gp->spec().target.name);
    return names;
  }

  [[nodiscard]] StateDict save() const;
  /// `load_model`, in the table of methods, calls this.
  static SavedModel load(const StateDict& entries, GpMaker make_gp);
};

/// Whether a model or a checkpoint is that of a series, and not of a table.
inline bool is_series(const StateDict& entries) { return entries.has("series/block"); }

}  // namespace shardgp
