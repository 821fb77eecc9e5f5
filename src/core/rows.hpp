#pragma once

#include <cstdint>
#include <vector>

#include "core/matrix.hpp"

namespace shardgp {

/// A run of rows of the whole table.
struct RowRange {
  Index first = 0;
  Index count = 0;

  [[nodiscard]] Index end() const { return first + count; }
};

/// The `index`th of `parts` nearly equal runs of `rows` rows: a rank's shard, or a stratum.
inline RowRange share_of(Index rows, Index parts, Index index) {
  __extension__ using Wide = __int128;
  const auto first = static_cast<Index>(Wide{rows} * index / parts);
  return {first, static_cast<Index>(Wide{rows} * (index + 1) / parts) - first};
}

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

  /// Keeps the rows for whose positions `is_kept` is true.
  void keep(const auto& is_kept) {
    Index kept = 0;
    for (Index i = 0; i < count(); ++i) {
      if (!is_kept(i)) continue;
      (*cells).col(kept) = (*cells).col(i);
      weight(kept) = weight(i);
      number[kept++] = number[i];
    }
    shape((*cells).rows(), kept);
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

}  // namespace shardgp
