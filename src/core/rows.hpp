#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/matrix.hpp"

namespace shardgp {

/// A range of consecutive rows of the whole table.
struct RowRange {
  Index first = 0;
  Index count = 0;

  [[nodiscard]] Index end() const { return first + count; }
};

/// Splits `rows` rows into `parts` nearly equal ranges and returns the one at `index`. This gives a
/// rank's shard, or a stratum to sample from.
inline RowRange share_of(Index rows, Index parts, Index index) {
  __extension__ using Wide = __int128;
  const auto first = static_cast<Index>(Wide{rows} * index / parts);
  return {first, static_cast<Index>(Wide{rows} * (index + 1) / parts) - first};
}

/// Some rows of a table, as they were read. Each table row is one column of `cells`.
struct Chunk {
  Buffer cells;               ///< width × count
  Buffer weight;              ///< count: how many table rows each row represents
  std::vector<Index> number;  ///< count: each row's number in the whole table

  [[nodiscard]] Index count() const { return std::ssize(number); }
  void shape(Index width, Index count) {
    cells.shape(width, count);
    weight.shape(count);
    number.resize(static_cast<std::size_t>(count));
  }

  /// Keeps only the rows whose position i in the chunk satisfies `is_kept(i)`.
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

/// A reader of this rank's part of a batch, or of the whole table, one chunk at a time.
class Rows {
 public:
  Rows() = default;
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  virtual ~Rows() = default;

  virtual void rewind() = 0;
  /// Returns the next chunk, which is valid until the next call, or null at the end. An empty chunk
  /// means that the rows are still being read, and the caller should call again.
  virtual const Chunk* next() = 0;
};

/// Rows that are all in one chunk.
class ChunkRows : public Rows {
 public:
  explicit ChunkRows(Chunk rows = {}) : chunk(std::move(rows)) {}

  void rewind() final { is_given_ = false; }
  const Chunk* next() final { return std::exchange(is_given_, true) ? nullptr : &chunk; }

  Chunk chunk;

 private:
  bool is_given_ = false;
};

}  // namespace shardgp
