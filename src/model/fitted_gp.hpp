#pragma once

#include <memory>
#include "model/gp.hpp"

namespace shardgp {

/// Builds the `Gp` that a specification and its method call for.
using GpMaker = std::shared_ptr<const Gp> (*)(Specification spec, const Tile* sample);

/// A GP with values for its parameters.
struct FittedGp {
  std::shared_ptr<const Gp> gp;
  ModelState state;

  /// The layout that docs/files.md describes.
  [[nodiscard]] StateDict save() const;
  static FittedGp load(const StateDict& entries, GpMaker make_gp);
};

}  // namespace shardgp
