#include "data/shard.hpp"

#include <numeric>

#include "core/bytes.hpp"

namespace shardgp {

Shard::Shard(Index width, Index most_rows, const Storage& storage, Team& team) : width_(width) {
  team.each([&] {
    if (storage.bytes && most_rows * width * Index{sizeof(double)} > *storage.bytes) {
      file_ = std::make_unique<File>(File::scratch(storage.folder));
    } else {
      cells_.resize(width, most_rows);
    }
  });
}

// The fingerprint is Σ hash(row i) · baseⁱ, so that the shards' fingerprints can be combined once
// their positions in the table are known.
void Shard::add(const ConstView& rows) {
  constexpr std::uint64_t base = 0x9E3779B97F4A7C15;
  for (Index i = 0; i < rows.cols(); ++i, power_ *= base)
    fingerprint_ += power_ * hash_bytes(bytes_of(columns(rows, i, 1)));
  if (file_) {
    file_->write(bytes_of(rows));
  } else {
    cells_.middleCols(range_.count, rows.cols()) = rows;
  }
  range_.count += rows.cols();
}

void Shard::seal(Team& team) {
  struct Part {
    Index rows;
    std::uint64_t fingerprint;
    std::uint64_t power;
  };
  const std::array mine = {
      Part{range_.count, std::exchange(fingerprint_, 0), std::exchange(power_, 1)}};
  const auto all = from_bytes<Part>(team.concatenate(std::string(bytes_of(mine))));
  for (int rank = 0; rank < team.size(); ++rank) {
    if (rank == team.rank()) range_.first = table_rows_;
    table_rows_ += all[rank].rows;
    fingerprint_ += power_ * all[rank].fingerprint;
    power_ *= all[rank].power;
  }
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
