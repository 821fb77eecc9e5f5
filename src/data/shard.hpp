#pragma once

#include <future>

#include "data/sampler.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// The most memory that a shard may take, and the folder for the scratch file of a larger shard.
struct Storage {
  std::optional<Index> bytes;
  Path folder;

  [[nodiscard]] Storage part(Index parts) const {
    return {bytes ? std::optional(*bytes / parts) : std::nullopt, folder};
  }
};

/// This rank's rows of a table, parsed once: in memory if they fit, or else in a scratch file.
class Shard {
 public:
  /// Makes an empty shard with room for `most_rows` rows. Collective.
  Shard(Index width, Index most_rows, const Storage& storage, Team& team);

  void add(const ConstView& rows);
  /// Numbers the rows of all ranks in one sequence. Call it after the last `add`. Collective.
  void seal(Team& team);

  [[nodiscard]] RowRange range() const { return range_; }
  [[nodiscard]] Index table_rows() const { return table_rows_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] bool is_streamed() const { return file_ != nullptr; }
  /// Returns a hash of the whole table's values and their order. It does not depend on how the
  /// table is sharded or split into files.
  [[nodiscard]] Index fingerprint() const { return static_cast<Index>(fingerprint_); }

  /// Fills `out` with consecutive rows, starting at row `first` of the whole table. Any thread may
  /// call it.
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

/// Iterates over all rows of a shard. For a streamed shard, another thread reads one chunk ahead.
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
