#pragma once

#include "engine/device.hpp"
#include "files/file.hpp"
#include "linalg/cores.hpp"
#include "methods/catalogue.hpp"
#include "options/option_value.hpp"

namespace shardgp {

/// A saved model with a predictor for each of its targets. Copies share the predictors.
struct LoadedModel : SavedModel, ModelPredictors {
  explicit LoadedModel(SavedModel saved, Path path = {}, const Cores& cores = Cores(),
                       const Device& device = cpu_device());

  /// Opens a run's folder, a model file or a checkpoint on all ranks. Collective.
  static LoadedModel open(const Path& path, const Context& context, const Notify& warn,
                          bool on_gpu = false);
  /// The same, but every rank gets all rows of a model that keeps them, and can predict without
  /// the others. Collective.
  static LoadedModel open_whole(const Path& path, const Context& context, const Notify& warn);

  [[nodiscard]] const Predictor& predictor(std::size_t target) const { return *predictors[target]; }

  /// Returns the prefix of a target's output column names. It is empty if there is only one target.
  [[nodiscard]] std::string prefix(std::size_t target) const {
    return targets.size() > 1 ? spec(target).target.name + '_' : "";
  }

  /// Readies all predictors for the rows `wanted` on this rank. Collective.
  void fetch_for(const Chunk& wanted, const Context& context) const;

  /// Returns a copy of the model that follows the option `--neighbours`.
  [[nodiscard]] LoadedModel with_neighbours(const OptionValue& count) const;
  /// Returns a copy of the model with only the named targets, in that order.
  [[nodiscard]] LoadedModel only(const Names& names) const;

  Path source;  ///< Where the model was read from. It is empty for one that was just trained.
};

}  // namespace shardgp
