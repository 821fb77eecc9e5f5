#include "train/shard.hpp"

#include <numeric>

#include "core/bytes.hpp"

namespace shardgp {

Shard::Shard(Table& table, std::span<const Field> fields, const Storage& storage, Team& team,
             const Inspect& inspect)
    : range_(table.share(team)), table_rows_(table.rows()), width_(std::ssize(fields)) {
  team.each([&] {
    if (storage.bytes && range_.count * width_ * Index{sizeof(double)} > *storage.bytes) {
      file_ = std::make_unique<File>(File::scratch(storage.folder));
    } else {
      cells_.resize(width_, range_.count);
    }
  });

  Chunk chunk;
  Words words;
  std::uint64_t hashes = 0;  // a sum, so that the order in which ranks add does not matter
  Index done = 0;
  team.work_through([&] {
    const Index count = std::min(rows_per_chunk(width_), range_.count - done);
    table.read(range_.first + done, count, fields, chunk, words);
    inspect(chunk, words);
    for (Index i = 0; i < count; ++i) {
      hashes += hash_bytes(bytes_of(columns(*chunk.cells, i, 1)), chunk.number[i]);
    }
    if (file_) {
      file_->write(bytes_of(*chunk.cells));
    } else {
      cells_.middleCols(done, count) = *chunk.cells;
    }
    done += count;
    return done < range_.count;
  });

  const auto all =
      from_bytes<std::uint64_t>(team.concatenate(std::string(bytes_of(std::span(&hashes, 1)))));
  fingerprint_ = static_cast<Index>(std::accumulate(all.begin(), all.end(), std::uint64_t{0}));
}

void Shard::read(Index first, View out) const {
  first -= range_.first;
  if (!file_) {
    out = cells_.middleCols(first, out.cols());
    return;
  }
  const std::span bytes(reinterpret_cast<char*>(out.data()), out.size() * sizeof(double));
  if (file_->read_at(first * width_ * Index{sizeof(double)}, bytes) != std::ssize(bytes)) {
    fail(Fault::write, "the scratch file of a streamed shard has lost rows; check its disk");
  }
}

void AllRows::rewind() {
  reading_ = {};
  done_ = 0;
  read_ahead();
}

void AllRows::read_ahead() {
  const RowRange range = shard_.range();
  const Index first = range.first + done_;
  const Index count = std::min(rows_per_chunk(shard_.width()), range.end() - first);
  if (count == 0) return;
  done_ += count;
  reading_ =
      std::async(shard_.is_streamed() ? std::launch::async : std::launch::deferred, [=, this] {
        ahead_.shape(shard_.width(), count);
        shard_.read(first, *ahead_.cells);
        (*ahead_.weight).setOnes();
        std::iota(ahead_.number.begin(), ahead_.number.end(), first);
      });
}

const Chunk* AllRows::next() {
  if (!reading_.valid()) return nullptr;
  reading_.get();
  std::swap(current_, ahead_);
  read_ahead();
  return &current_;
}

void for_each_chunk(const Shard& shard, Team& team,
                    const std::function<void(const Chunk&)>& visit) {
  AllRows rows(shard);
  rows.rewind();
  team.work_through([&] {
    const Chunk* chunk = rows.next();
    if (chunk != nullptr) visit(*chunk);
    return chunk != nullptr;
  });
}

}  // namespace shardgp
