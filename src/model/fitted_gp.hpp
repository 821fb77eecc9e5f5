#pragma once

#include <memory>
#include "model/gp.hpp"

namespace shardgp {

class KeptRows;

/// A function that builds the `Gp` for a specification, as the specified method requires.
using GpMaker = std::shared_ptr<const Gp> (*)(Specification spec, const Tile* sample);

/// A GP with values for its parameters.
struct FittedGp {
  std::shared_ptr<const Gp> gp;
  ModelState state;
  /// The rows that a nearest-neighbour GP predicts from. `save` and `load` leave them out.
  std::shared_ptr<KeptRows> rows = {};

  /// Returns the same hyperparameters and q for an `other` GP, which differs only in facts about
  /// its rows. It may have more inducing points, whose inputs are then `more_z` (count × d), and
  /// which q does not yet cover.
  [[nodiscard]] FittedGp respecified(std::shared_ptr<const Gp> other,
                                     const Matrix& more_z = {}) const;

  /// Returns the model's entries, in the layout that docs/files.md describes.
  [[nodiscard]] StateDict save() const;
  static FittedGp load(const StateDict& entries, GpMaker make_gp);
};

}  // namespace shardgp
