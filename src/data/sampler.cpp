#include "data/sampler.hpp"

#include <algorithm>
#include <numeric>

namespace shardgp {
namespace {

__extension__ using Wide = __int128;  // wide enough for the product of two row counts

}  // namespace

Index Sampler::batch_size(Index step) const {
  Index batch = batch_;
  for (const Index doubling : {800, 3200}) batch *= grows_ && step >= doubling ? 2 : 1;
  return std::min(batch, rows_);
}

void Sampler::draw(Index step, RowRange shard, std::vector<WeightedRow>& picks) const {
  picks.clear();
  const Index batch = batch_size(step);
  for (auto k = static_cast<Index>(Wide{shard.first} * batch / rows_); k < batch; ++k) {
    const RowRange stratum = share_of(rows_, batch, k);
    if (stratum.first >= shard.end()) break;
    // i → (stride·i + offset) mod size is a permutation when stride and size are coprime.
    const auto size = static_cast<std::uint64_t>(stratum.count);
    auto [stride, offset] = random_.bits(k, step / stratum.count);
    for (stride %= size; std::gcd(stride, size) != 1;) ++stride;
    const Index row =
        stratum.first + static_cast<Index>((Wide{stride} * (step % stratum.count) + offset) % size);
    if (row >= shard.first && row < shard.end()) picks.push_back({row, static_cast<double>(size)});
  }
}

void keep_sample(Chunk& rows, const Sampler& sampler, bool drawn) {
  if (rows.count() == 0) return;
  std::vector<WeightedRow> picks;
  sampler.draw(0, {rows.number.front(), rows.number.back() + 1 - rows.number.front()}, picks);
  rows.keep([&](Index i) {
    return std::ranges::binary_search(picks, rows.number[i], {}, &WeightedRow::row) == drawn;
  });
}

}  // namespace shardgp
