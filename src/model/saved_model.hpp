#pragma once

#include <map>
#include <optional>

#include "core/state_dict.hpp"
#include "model/basis.hpp"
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

    [[nodiscard]] const Specification& spec() const { return fitted.gp->spec(); }
    /// Returns one of the `findings`, or NaN if it is absent.
    [[nodiscard]] double finding(const std::string& name) const {
      const auto found = findings.find(name);
      return found == findings.end() ? NAN : found->second;
    }
  };

  std::vector<Entry> targets;  ///< one for each target, all with the same features
  Names columns;               ///< the column names of the training table
  Index rows = 0;
  std::vector<Input> inputs;
  RowUsage usage;
  /// For a method that keeps the training rows: the rows as they were read, and a hash of them. The
  /// rows are null unless the model is about to be written, or has just been read.
  std::shared_ptr<const LargeTable> training_rows = {};
  std::optional<Index> fingerprint = {};
  /// For correlated targets, the GPs that were trained: one for each score of the `basis`, or else
  /// one for all targets. `targets` follows from them.
  std::vector<Entry> latents = {};
  std::shared_ptr<const Basis> basis = {};
  bool is_part = false;  ///< whether some of the model's targets have been left out

  [[nodiscard]] bool is_correlated() const { return !latents.empty(); }
  /// Returns the GPs that were trained.
  [[nodiscard]] const std::vector<Entry>& gps() const {
    return is_correlated() ? latents : targets;
  }
  /// Sets them, and with them the targets. Any `basis` must have been set.
  void set_gps(std::vector<Entry> trained);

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

/// With more targets than this, the terminal and the report give a summary and the worst few.
constexpr std::size_t most_listed_targets = 8;

/// Returns the positions of up to `most` targets, evenly spread over all of them.
std::vector<std::size_t> spread_of_targets(const SavedModel& model, std::size_t most);

/// Returns whether a model or checkpoint was trained on a series rather than on a table.
inline bool is_series(const StateDict& entries) { return entries.has("series/block"); }

}  // namespace shardgp
