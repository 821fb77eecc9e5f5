#pragma once

#include <cstdint>
#include <span>
#include "core/matrix.hpp"

namespace shardgp {

/// Enough rows to pay for bringing the m × m matrices into the cache. It is the same on every
/// processor, because it sets the order of summation.
constexpr Index tile_rows = 128;

/// A few hundred rows in the model's units: what kernels and likelihoods work on at a time.
struct Tile {
  Buffer x;                       ///< d × t
  Buffer y;                       ///< t
  Buffer noise;                   ///< t: the known noise variance, where there is one
  Buffer weight;                  ///< t
  std::span<const Index> number;  ///< with `seed` and `step`, the key of Monte Carlo draws
  std::uint64_t seed = 0;
  Index step = 0;

  [[nodiscard]] Index count() const { return (*x).cols(); }
};

}  // namespace shardgp
