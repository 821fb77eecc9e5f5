#include "series/time_stamps.hpp"

#include <algorithm>
#include <cmath>

#include "series/gaps.hpp"

namespace shardgp::series {
namespace {

constexpr Index first_rows = 256;
// These tolerances are shares of the sampling interval. They are wide enough for calendar months,
// and for time stamps that were rounded when they were written.
constexpr double tolerable_step = 0.15;
constexpr double tolerable_drift = 0.5;

bool holds_times(const Table& table, std::size_t column) {
  return table.content(column) == Content::times;
}

Vector read_stamps(Table& table, std::size_t column, RowRange rows, bool gaps = false) {
  const Field field{.column = column, .gaps = gaps, .time = holds_times(table, column)};
  Chunk chunk;
  LabelCodes words;
  table.read(rows.first, rows.count, {&field, 1}, chunk, words);
  return (*chunk.cells).transpose();
}

Vector first_intervals(Table& table, std::size_t column, bool gaps) {
  const Index count = std::min(first_rows, table.rows());
  const Vector stamps = read_stamps(table, column, {0, count}, gaps);
  return stamps.tail(count - 1) - stamps.head(count - 1);
}

// Returns the first row that has a time stamp. Only empty rows have none.
Index first_stamped_row(Table& table, std::size_t column) {
  Index row = 0;
  while (row + 1 < table.rows() && std::isnan(read_stamps(table, column, {row, 1})[0])) ++row;
  return row;
}

// Returns the median of the first intervals, or 0 if an empty row interrupts each of them.
double usual_interval(Table& table, std::size_t column) {
  const Vector all = first_intervals(table, column, false);
  std::vector<double> intervals(all.data(), all.data() + all.size());
  std::erase_if(intervals, [](double interval) { return std::isnan(interval); });
  std::ranges::sort(intervals);
  return intervals.empty() ? 0 : intervals[(intervals.size() - 1) / 2];
}

bool is_named_like_a_time(const std::string& name) {
  const std::string lower = lowercase(name);
  const std::string word = lower.substr(0, lower.find_first_of(" _.([/"));
  return lower == "t" || word == "time" || word == "timestamp" || word == "seconds";
}

}  // namespace

std::optional<std::size_t> find_time_column(Table& table, const std::string& wanted,
                                            const Names& channels, Team& team) {
  const Names& names = table.names();
  if (wanted == "none") return std::nullopt;
  if (wanted != "auto") {
    if (const auto found = find_name(names, wanted, true)) return found;
    fail(Fault::options, "--time: {} has no column {}{}; it has {}", table.title(), shown(wanted),
         did_you_mean(wanted, names), some_of(names));
  }
  const auto is_free = [&](std::size_t column) {
    return names.size() > 1 && std::ranges::none_of(channels, [&](const std::string& channel) {
             return std::ranges::count(table.find_all(channel), column) > 0;
           });
  };
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (is_free(column) && (holds_times(table, column) || is_named_like_a_time(names[column])))
      return column;
  }
  bool rises = false;
  if (is_free(0) && table.content(0) == Content::numbers) {
    team.each([&] {
      const Eigen::ArrayXd intervals = first_intervals(table, 0, true);
      rises = 10 * (intervals > 0).count() > 9 * intervals.size();
    });
  }
  return rises ? std::optional<std::size_t>(0) : std::nullopt;
}

double sampling_rate(Table& table, std::size_t column, Team& team) {
  const Index last = table.rows() - 1;
  if (last == 0) return 0;
  double usual = 0;
  double start = 0;
  double mean = 0;
  team.each([&] {
    usual = usual_interval(table, column);
    const Index first = first_stamped_row(table, column);
    const double stamp = read_stamps(table, column, {first, 1})[0];
    mean = (read_stamps(table, column, {last, 1})[0] - stamp) / static_cast<double>(last - first);
    start = stamp - mean * static_cast<double>(first);
  });
  const double unit = holds_times(table, column) ? seconds_a_day : 1;
  const auto refuse = [&](Index row, const std::string& finding) {
    fail(Fault::data,
         "{}: the time stamps in {} are uneven: {}. Give each missing sample a row without a "
         "value, or add --time none; for irregular times, use train",
         table.locate(row), shown(table.names()[column]), finding);
  };

  std::optional<Index> drifted;
  share_out(last, rows_per_chunk(1), team, [&](RowRange rows) {
    const Vector stamps = read_stamps(table, column, {rows.first, rows.count + 1});
    for (Index i = 1; i <= rows.count; ++i) {
      // Beside an empty row the interval is NaN, so only the check for drift applies there.
      const double interval = stamps[i] - stamps[i - 1];
      if (interval <= 0) refuse(rows.first + i, "this one is not later than the one before");
      if (usual > 0 && std::abs(interval - usual) > tolerable_step * usual) {
        refuse(rows.first + i, fmt::format("this one comes {:g} after the one before, not {:g}",
                                           unit * interval, unit * usual));
      }
      const double due = start + mean * static_cast<double>(rows.first + i);
      if (!drifted && std::abs(stamps[i] - due) > tolerable_drift * mean) drifted = rows.first + i;
    }
  });
  // Drift is reported last, because a single jump also puts all the other stamps off the grid.
  team.each([&] {
    if (drifted) refuse(*drifted, "this one has drifted from its place by half an interval");
  });
  return 1 / (unit * mean);
}

}  // namespace shardgp::series
