#pragma once

#include <future>

#include "data/sampler.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// How much of a shard may be in memory, and where the rest goes.
struct Storage {
  std::optional<Index> bytes;
  Path folder;
};

/// This rank's rows of a table, parsed once: in memory if they fit, or else in a scratch file.
class Shard {
 public:
  /// Collective. It has room for `most_rows`.
  Shard(Index width, Index most_rows, const Storage& storage, Team& team);

  void add(const ConstView& rows);
  /// Collective, after the last `add`. Numbers the rows of all ranks in one sequence.
  void seal(Team& team);

  [[nodiscard]] RowRange range() const { return range_; }
  [[nodiscard]] Index table_rows() const { return table_rows_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] bool is_streamed() const { return file_ != nullptr; }
  /// Of the whole table's values in their order, however it is sharded or split into files.
  [[nodiscard]] Index fingerprint() const { return static_cast<Index>(fingerprint_); }

  /// Copies the rows from `first` on, by their numbers in the table. Any thread may call it.
  void read(Index first, View out) const;

 private:
  RowRange range_;
  Index table_rows_ = 0;
  Index width_;
  std::uint64_t fingerprint_ = 0;
  std::uint64_t power_ = 1;
  Matrix cells_;
  std::unique_ptr<File> file_;
};

/// All rows of a shard. A streamed one is read a chunk ahead, on another thread.
class AllRows final : public Rows {
 public:
  explicit AllRows(const Shard& shard) : shard_(shard) {}

  void rewind() override;
  const Chunk* next() override;

 private:
  void read_ahead();

  const Shard& shard_;
  Index done_ = 0;
  Chunk current_;
  Chunk ahead_;
  std::future<void> reading_;
};

/// Calls `visit` on each chunk of every rank's shard. Collective.
void for_each_chunk(const Shard& shard, Team& team, const std::function<void(const Chunk&)>& visit);

}  // namespace shardgp
