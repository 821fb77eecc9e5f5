#include "series/channel_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/bytes.hpp"
#include "series/process.hpp"

namespace shardgp::series {
namespace {

// A count, a mean and a sum of squared deviations. They are merged without a raw sum of squares,
// which would lose its precision if the samples had a large offset.
struct ColumnStatistics {
  double count = 0;
  double mean = 0;
  double scatter = 0;

  static ColumnStatistics of(const Vector& y) {
    const auto count = static_cast<double>(count_present(y));
    if (count == 0) return {};
    const double mean = zero_filled(y).sum() / count;
    return {count, mean, zero_filled(y.array() - mean).squaredNorm()};
  }
  void merge(const ColumnStatistics& other) {
    if (other.count == 0) return;
    const double distance = other.mean - mean;
    const double share = other.count / (count + other.count);
    scatter += other.scatter + distance * distance * count * share;
    mean += distance * share;
    count += other.count;
  }
};

// Sums of periodograms. Zeros in place of missing samples smear a spectrum, so pairs with missing
// samples are summed separately, and are used only if there are no complete pairs.
class Tally {
 public:
  explicit Tally(const Layout& layout)
      : layout_(layout), window_(hann(layout.pair())), sums_(Matrix::Zero(layout.block + 2, 2)) {}

  void add(const Vector& pair, bool is_first) {
    moments_.merge(ColumnStatistics::of(is_first ? pair : pair.tail(layout_.block)));
    const ColumnStatistics own = ColumnStatistics::of(pair);
    if (own.scatter == 0) return;  // A constant pair says nothing about the noise.
    auto sums = sums_.col(count_present(pair) == pair.size() ? 0 : 1);
    const Vector tapered = zero_filled((pair.array() - own.mean) * window_);
    sums.head(layout_.block + 1).array() += transform(tapered, pair.size()).abs2();
    sums[layout_.block + 1] += pair.array().isNaN().select(0, window_.square()).sum();
  }

  // Combines the sums of all ranks into the channel's statistics. Collective.
  ChannelStatistics conclude(Team& team) {
    ColumnStatistics all;
    for (const ColumnStatistics& part : from_bytes<ColumnStatistics>(
             team.concatenate(std::string(bytes_of(std::span(&moments_, 1))))))
      all.merge(part);
    team.sum(elements(sums_));

    // A constant channel still needs a positive scale, so it gets a negligibly small one.
    const double least_scale = all.mean == 0 ? 1e-30 : 1e-14 * std::abs(all.mean);
    const double scale = std::max(least_scale, std::sqrt(all.scatter / all.count));
    const Index bins = layout_.block + 1;
    const auto sums = sums_.col(sums_(bins, 0) > 0 ? 0 : 1);
    Eigen::ArrayXd density = sums.head(bins) / std::max(sums[bins], 1e-300) / scale / scale;
    Eigen::ArrayXd power = density / static_cast<double>(layout_.block);
    // The lowest bin gets the variance that was removed by subtracting each pair's mean.
    power[0] = std::max(power[0] / 2, 1 - power.tail(bins - 1).sum());
    std::ranges::sort(elements(density));
    return {static_cast<Index>(all.count),
            {all.mean, scale},
            power,
            density[bins / 10],
            scale == least_scale};
  }

 private:
  Layout layout_;
  Eigen::ArrayXd window_;
  ColumnStatistics moments_;
  Matrix sums_;  // the last row sums the squared weights of the samples
};

[[noreturn]] void refuse_empty(const Recording& recording, const std::string& channel) {
  fail(Fault::data, "every sample of {} in {} is missing or lies in a gap", shown(channel),
       recording.title());
}

}  // namespace

std::vector<ChannelStatistics> survey(Recording& recording, const Layout& layout, Team& team) {
  std::vector tallies(recording.channels().size(), Tally(layout));
  const Index pairs_at_once = std::max<Index>(1, recording.samples_at_once() / layout.block);
  share_out(layout.pairs_in(recording.length()), pairs_at_once, team, [&](RowRange pairs) {
    const Matrix samples =
        recording.read({pairs.first * layout.block, (pairs.count + 1) * layout.block});
    for (Index c = 0; c < samples.cols(); ++c) {
      for (Index k = 0; k < pairs.count; ++k)
        tallies[c].add(samples.col(c).segment(k * layout.block, layout.pair()),
                       pairs.first + k == 0);
    }
  });
  std::vector<ChannelStatistics> surveys;
  for (const std::string& name : recording.channels()) {
    const ChannelStatistics& found = surveys.emplace_back(tallies[surveys.size()].conclude(team));
    if (found.present == 0) refuse_empty(recording, name);
    if (!(found.level.scale < 1e100) || !found.power.allFinite()) {
      fail(Fault::data, "the values of {} in {} are too large; mend them, or list them in --gaps",
           shown(name), recording.title());
    }
  }
  return surveys;
}

std::vector<Gaps> find_missing(Recording& recording, Team& team) {
  std::vector<std::vector<RowRange>> found(recording.channels().size());
  share_out(recording.length(), recording.samples_at_once(), team, [&](RowRange range) {
    const Matrix samples = recording.read(range);
    for (Index c = 0; c < samples.cols(); ++c) {
      std::vector<RowRange>& runs = found[c];
      for (Index i = 0; i < range.count; ++i) {
        if (!std::isnan(samples(i, c))) continue;
        if (runs.empty() || runs.back().end() != range.first + i) runs.push_back({range.first + i});
        ++runs.back().count;
      }
    }
  });
  std::vector<Gaps> gaps;
  for (const std::string& name : recording.channels()) {
    const std::string all = team.concatenate(std::string(bytes_of(found[gaps.size()])));
    if (gaps.emplace_back(from_bytes<RowRange>(all)).around({0, recording.length()}).empty())
      refuse_empty(recording, name);
  }
  return gaps;
}

}  // namespace shardgp::series
