#include "data/column_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/bytes.hpp"

namespace shardgp {
namespace {

struct Extent {
  double low = INFINITY;
  double high = -INFINITY;

  void merge(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

// Sums of values and of their squares, in fixed point. Integer sums are exact, so their order does
// not matter. With 44 bits for each value there is room for 2³⁹ rows.
struct GridSums {
  static constexpr double grid = 0x1p44;
  __extension__ __int128 first = 0;
  __extension__ __int128 second = 0;

  void add(double share) {
    const auto point = static_cast<Index>(std::rint(share * grid));
    first += point;
    second += decltype(second){point} * point;
  }
  void merge(const GridSums& other) {
    first += other.first;
    second += other.second;
  }
};

}  // namespace

ColumnStatistics column_statistics(const Shard& shard, const std::vector<bool>& logs, Team& team) {
  const Index width = shard.width();
  const auto for_each_cell = [&](const auto& visit) {
    for_each_chunk(shard, team, [&](const Chunk& rows) {
      for (Index i = 0; i < rows.count(); ++i) {
        for (Index c = 0; c < width; ++c)
          visit(c, logs[c] ? std::log(rows.cells(c, i)) : rows.cells(c, i));
      }
    });
  };
  std::vector<Extent> extents(width);
  for_each_cell([&](Index c, double x) { extents[c].merge({x, x}); });
  merge_over(team, extents);

  // The ends are halved first, so that a column with values near the largest double does not
  // overflow.
  const auto half_range = [&](Index c) { return extents[c].high / 2 - extents[c].low / 2; };
  std::vector<GridSums> sums(width);
  for_each_cell([&](Index c, double x) {
    if (half_range(c) > 0) sums[c].add((x / 2 - extents[c].low / 2) / half_range(c));
  });
  merge_over(team, sums);

  ColumnStatistics moments{Vector(width), Vector(width), Vector(width), Vector(width)};
  const auto n = static_cast<long double>(shard.table_rows());
  for (Index c = 0; c < width; ++c) {
    const long double spacing = 2.0L * half_range(c) / GridSums::grid;
    const long double mean = static_cast<long double>(sums[c].first) / n;
    const long double variance = static_cast<long double>(sums[c].second) / n - mean * mean;
    moments.lowest[c] = extents[c].low;
    moments.highest[c] = extents[c].high;
    moments.mean[c] = static_cast<double>(extents[c].low + spacing * mean);
    moments.sd[c] = static_cast<double>(spacing * std::sqrt(variance));
  }
  return moments;
}

Chunk subsample(const Shard& shard, Index count, std::uint64_t seed, Team& team) {
  const Sampler sampler(shard.table_rows(), count, {seed, Stream::subsample});
  std::vector<WeightedRow> picks;
  sampler.draw(0, shard.range(), picks);
  Matrix mine(shard.width(), std::ssize(picks));
  team.each([&] {
    for (Index i = 0; i < mine.cols(); ++i) shard.read(picks[i].row, columns(view(mine), i, 1));
  });
  const auto cells = from_bytes<double>(team.concatenate(std::string(bytes_of(mine))));

  Chunk sample;
  sample.shape(shard.width(), sampler.batch_size(0));
  std::ranges::copy(cells, (*sample.cells).data());
  (*sample.weight).setOnes();
  std::iota(sample.number.begin(), sample.number.end(), 0);
  return sample;
}

}  // namespace shardgp
