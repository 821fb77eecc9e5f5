#include "train/census.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/bytes.hpp"

namespace shardgp {
namespace {

// Folds one value for each column over the ranks.
template <class T>
void merge_over(Team& team, std::vector<T>& values) {
  values = from_bytes<T>(team.combine(std::string(bytes_of(values)), [](const auto& all) {
    std::vector<T> total = from_bytes<T>(all[0]);
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
      const std::vector<T> part = from_bytes<T>(all[rank]);
      for (std::size_t c = 0; c < total.size(); ++c) total[c].merge(part[c]);
    }
    return std::string(bytes_of(total));
  }));
}

struct Extent {
  double low = INFINITY;
  double high = -INFINITY;

  void merge(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

// Integer sums are exact, so their order does not matter. 44 bits of each value leave room for
// 2³⁹ rows.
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

void LabelTally::add(const Chunk& rows, Index field, const Words& words) {
  for (Index i = 0; i < rows.count() && std::ssize(labels_) <= most_; ++i) {
    const double code = rows.cells(field, i) + 0.0;  // −0 is 0
    if (!labels_.contains(code))
      labels_[code] = {rows.number[i], words.text(code), words.is_word(code)};
  }
}

void LabelTally::settle(Target& target, Table& table, Team& team) {
  Blocks mine;
  for (const auto& [code, label] : labels_) {
    mine.set(fmt::format("{:020}/code", label.first_row), code);
    mine.set(fmt::format("{:020}/{}", label.first_row, label.is_word ? "word" : "number"),
             label.text);
  }
  const Blocks all = Blocks::from_bytes(team.concatenate(mine.to_bytes()));

  std::vector<std::pair<double, Label>> found;  // in the order of their first rows
  for (const auto& [name, value] : all.values()) {
    if (!name.ends_with("/code")) continue;
    const std::string row = name.substr(0, name.find('/'));
    const double code = all.get<double>(name);
    if (std::ranges::count(found, code, &std::pair<double, Label>::first) > 0) continue;
    const bool is_word = all.has(row + "/word");
    const Label label{std::stoll(row), all.get<std::string>(row + (is_word ? "/word" : "/number")),
                      is_word};
    if (std::ssize(found) == most_) {
      fail(Fault::data, "{}, column {}: {} is class number {}, and the likelihood takes {}; {}",
           table.locate(label.first_row), shown(target.name), shown(label.text), most_ + 1, most_,
           most_ == 2 ? "use --likelihood softmax" : "is the target a number rather than a class?");
    }
    found.emplace_back(code, label);
  }
  if (found.size() < 2) {
    fail(Fault::data, "{}: every row of {} has the class {}; a classifier needs at least two",
         table.title(), shown(target.name), shown(found[0].second.text));
  }
  std::ranges::sort(found, {}, [](const auto& entry) {
    const Label& label = entry.second;
    return std::tuple(label.is_word, label.is_word ? 0 : entry.first, label.text);
  });
  target.codes.resize(std::ssize(found));
  for (const auto& [code, label] : found) {
    target.codes[std::ssize(target.labels)] = code;
    target.labels.push_back(label.text);
  }
}

Moments measure(const Shard& shard, const std::vector<bool>& logs, Team& team) {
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

  // Halves, so that the range of a column near the largest double is finite.
  const auto half_range = [&](Index c) { return extents[c].high / 2 - extents[c].low / 2; };
  std::vector<GridSums> sums(width);
  for_each_cell([&](Index c, double x) {
    if (half_range(c) > 0) sums[c].add((x / 2 - extents[c].low / 2) / half_range(c));
  });
  merge_over(team, sums);

  Moments moments{Vector(width), Vector(width), Vector(width), Vector(width)};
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
  std::vector<Pick> picks;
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
