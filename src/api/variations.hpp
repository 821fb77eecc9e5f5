#pragma once

#include "analysis/input_space.hpp"
#include "shardgp/decisions.hpp"

namespace shardgp {

/// Sets the distributions of the inputs that `variations` lists. If `space` has no model, it also
/// adds those inputs. With `are_bounds`, they must be uniform or fixed.
void apply_variations(const InputVariations& variations, bool are_bounds, InputSpace& space,
                      const Notify& warn);

}  // namespace shardgp
