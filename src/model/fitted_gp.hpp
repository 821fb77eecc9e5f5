#pragma once

#include <memory>
#include "model/gp.hpp"

namespace shardgp {

/// A model that can predict.
struct FittedGp {
  std::shared_ptr<const Gp> gp;
  ModelState state;

  /// The layout that docs/files.md describes.
  [[nodiscard]] StateDict save() const;
  static FittedGp load(const StateDict& entries);
};

}  // namespace shardgp
