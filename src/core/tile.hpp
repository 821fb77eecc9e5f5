#pragma once

#include <cstdint>
#include <span>
#include "core/matrix.hpp"

namespace shardgp {

/// The number of rows in a tile, which is enough to amortise loading the m × m matrices into the
/// cache. It is the same on every processor, because it sets the order of summation.
constexpr Index tile_rows = 128;

/// The rows that kernels and likelihoods work on at one time, scaled to the model's units. The
/// shapes below are for t rows and d features.
struct Tile {
  Buffer x;       ///< d × t
  Buffer y;       ///< t
  Buffer noise;   ///< t: the known noise variance, where there is one
  Buffer weight;  ///< t
  Buffer offset;  ///< t: a known term of the first latent function
  /// Each row's number in the whole table. With `seed` and `step`, it determines the row's Monte
  /// Carlo draws.
  std::span<const Index> number;
  std::uint64_t seed = 0;
  Index step = 0;
  Index first = 0;  ///< the position of the first row in its chunk

  [[nodiscard]] Index count() const { return (*x).cols(); }
};

}  // namespace shardgp
