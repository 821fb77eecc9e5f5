#pragma once

#include <map>
#include <optional>

#include "core/state_dict.hpp"
#include "model/fitted_gp.hpp"
#include "model/input.hpp"

namespace shardgp {

/// The contents of `model.h5`. A checkpoint holds the same entries, and more.
struct SavedModel {
  struct Entry {
    FittedGp fitted;
    /// Results measured on all rows at the end of training: `objective` and, for a sparse model
    /// with Gaussian noise, the bounds on the log marginal likelihood. A run that was stopped has
    /// none.
    std::map<std::string, double> findings;
    Index steps = 0;
  };

  std::vector<Entry> targets;  ///< one independent model per target, all with the same features
  Names columns;               ///< the column names of the training table
  Index rows = 0;
  std::vector<Input> inputs;
  RowUsage usage;
  /// For a method that keeps the training rows: the rows as they were read, and a hash of them. The
  /// rows are null unless the model is about to be written, or has just been read.
  std::shared_ptr<const LargeTable> training_rows = {};
  std::optional<Index> fingerprint = {};

  [[nodiscard]] const Specification& spec(std::size_t target = 0) const {
    return targets[target].fitted.gp->spec();
  }
  [[nodiscard]] Names target_names() const {
    Names names;
    for (const Entry& entry : targets) names.push_back(entry.fitted.gp->spec().target.name);
    return names;
  }

  [[nodiscard]] StateDict save() const;
  /// Called by `load_model` in methods/catalogue.hpp, which supplies `make_gp`.
  static SavedModel load(const StateDict& entries, GpMaker make_gp);
};

/// Returns whether a model or checkpoint was trained on a series rather than on a table.
inline bool is_series(const StateDict& entries) { return entries.has("series/block"); }

}  // namespace shardgp
