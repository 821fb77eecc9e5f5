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
  Index count = 0;

  void merge(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    count += other.count;
  }
};

// Sums of weights, of values and of their squares, in fixed point. Integer sums are exact, so their
// order does not matter. With 44 bits for each value there is room for 2³⁹ rows.
struct GridSums {
  __extension__ using Wide = __int128;
  static constexpr double grid = 0x1p44;
  Wide weight = 0;  // in units of 1/grid², as `second` is
  Wide first = 0;
  Wide second = 0;

  // Both arguments are between 0 and 1.
  void add(double share, double w) {
    const double point = std::rint(share * grid);
    if (w == 1) {
      const auto whole = static_cast<Index>(point);
      return merge({Wide{1} << 88U, Wide{whole} << 44U, Wide{whole} * whole});
    }
    merge({static_cast<Wide>(w * grid * grid), static_cast<Wide>(w * point * grid),
           static_cast<Wide>(w * point * point)});
  }
  void merge(const GridSums& other) {
    weight += other.weight;
    first += other.first;
    second += other.second;
  }
};

}  // namespace

ColumnStatistics column_statistics(const ValueScan& scan, Index width, std::optional<Index> weights,
                                   Team& team) {
  const auto for_each_cell = [&](const auto& visit) {
    scan([&](const ConstView& values) {
      for (Index i = 0; i < values.cols(); ++i) {
        const double w = weights ? values(*weights, i) : 1;
        for (Index c = 0; c < width; ++c) {
          if (!std::isnan(values(c, i))) visit(c, values(c, i), w);
        }
      }
    });
  };
  std::vector<Extent> extents(width);
  for_each_cell([&](Index c, double x, double /*w*/) { extents[c].merge({x, x, 1}); });
  merge_over(team, extents);

  // The ends are halved first, so that a column with values near the largest double does not
  // overflow.
  const auto half_range = [&](Index c) { return extents[c].high / 2 - extents[c].low / 2; };
  const double heaviest = weights ? extents[*weights].high : 1;
  std::vector<GridSums> sums(width);
  for_each_cell([&](Index c, double x, double w) {
    sums[c].add(half_range(c) > 0 ? (x / 2 - extents[c].low / 2) / half_range(c) : 0, w / heaviest);
  });
  merge_over(team, sums);

  ColumnStatistics moments{Vector(width), Vector(width), Vector(width),
                           Vector(width), Vector(width), {}};
  for (Index c = 0; c < width; ++c) {
    const long double n =
        static_cast<long double>(sums[c].weight) / GridSums::grid / GridSums::grid;
    const long double spacing = 2.0L * half_range(c) / GridSums::grid;
    const long double mean = static_cast<long double>(sums[c].first) / GridSums::grid / n;
    const long double variance = static_cast<long double>(sums[c].second) / n - mean * mean;
    moments.count.push_back(extents[c].count);
    moments.lowest[c] = extents[c].low;
    moments.highest[c] = extents[c].high;
    moments.mean[c] = static_cast<double>(extents[c].low + spacing * mean);
    moments.sd[c] = static_cast<double>(spacing * std::sqrt(std::max(0.0L, variance)));
    moments.weight[c] = static_cast<double>(n * heaviest);
  }
  return moments;
}

ColumnStatistics column_statistics(const Shard& shard, Team& team) {
  const ValueScan scan = [&](const std::function<void(const ConstView&)>& visit) {
    for_each_chunk(shard, team, [&](const Chunk& rows) { visit(*rows.cells); });
  };
  return column_statistics(scan, shard.width(), std::nullopt, team);
}

Chunk own_sample(const Shard& shard, Index count, const KeyedRandom& random) {
  std::vector<WeightedRow> picks;
  Sampler(shard.table_rows(), count, random).draw(0, shard.range(), picks);
  Chunk mine;
  mine.shape(shard.width(), std::ssize(picks));
  (*mine.weight).setOnes();
  for (Index i = 0; i < mine.count(); ++i)
    shard.read(mine.number[i] = picks[i].row, columns(*mine.cells, i, 1));
  return mine;
}

Chunk whole_sample(const Shard& shard, Index count, const KeyedRandom& random, Team& team) {
  Chunk mine;
  team.each([&] { mine = own_sample(shard, count, random); });
  const auto cells = from_bytes<double>(team.concatenate(std::string(bytes_of(*mine.cells))));
  Chunk sample;
  sample.shape(shard.width(), std::ssize(cells) / shard.width());
  std::ranges::copy(cells, (*sample.cells).data());
  (*sample.weight).setOnes();
  sample.number = from_bytes<Index>(team.concatenate(std::string(bytes_of(mine.number))));
  return sample;
}

Chunk subsample(const Shard& shard, Index count, std::uint64_t seed, Team& team) {
  Chunk sample = whole_sample(shard, count, {seed, Stream::subsample}, team);
  std::iota(sample.number.begin(), sample.number.end(), 0);
  return sample;
}

}  // namespace shardgp
