#pragma once

#include "data/model_table.hpp"
#include "predict/posterior.hpp"

namespace shardgp {

/// A saved model, opened on all ranks to be put to use.
struct Surrogate {
  /// Collective.
  Surrogate(const Path& path, int thread_count, Team& ranks, Notify warnings);

  /// What starts the names of a target's columns: nothing, if it is the only one.
  [[nodiscard]] std::string prefix(std::size_t target) const {
    return posteriors.size() > 1 ? model.spec(target).target.name + '_' : "";
  }

  Path source;
  int threads;
  Team& team;
  Notify warn;
  SavedModel model;
  std::vector<Posterior> posteriors;
};

}  // namespace shardgp
