#pragma once

#include <cstdint>
#include <vector>

#include "core/matrix.hpp"

namespace shardgp {

/// Some rows of a table, as they were read: one column of `cells` for each.
struct Chunk {
  Buffer cells;               ///< width × count
  Buffer weight;              ///< count: how many of the table's rows each stands for
  std::vector<Index> number;  ///< count: each row's number in the whole table

  [[nodiscard]] Index count() const { return std::ssize(number); }
  void shape(Index width, Index count) {
    cells.shape(width, count);
    weight.shape(count);
    number.resize(static_cast<std::size_t>(count));
  }
};

/// This rank's part of a batch, or of the whole table.
class Rows {
 public:
  Rows() = default;
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  virtual ~Rows() = default;

  virtual void rewind() = 0;
  /// The next rows, valid until the next call, or null at the end. An empty chunk means that they
  /// are still being read: ask again.
  virtual const Chunk* next() = 0;
};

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
