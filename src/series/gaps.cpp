#include "series/gaps.hpp"

#include <algorithm>
#include <cmath>

#include "tables/table.hpp"

namespace shardgp::series {
namespace {

std::vector<Field> gap_fields(const Table& table) {
  if (!table.has_header() && table.names().size() == 2) return {{.column = 0}, {.column = 1}};
  const auto start = find_name(table.names(), "start", false);
  const auto length = find_name(table.names(), "length", false);
  if (!start || !length) {
    fail(Fault::data,
         "{} has the columns {}, but a table of gaps needs start and length, in samples counted "
         "from 0",
         table.title(), some_of(table.names()));
  }
  table.require_unique(*start);
  table.require_unique(*length);
  return {{.column = *start}, {.column = *length}};
}

RowRange checked_gap(Table& table, Index row, double start, double length, Index samples) {
  if (start < 0 || length < 0 || start != std::floor(start) || length != std::floor(length)) {
    fail(Fault::data,
         "{}: the gap has start {} and length {}; give whole numbers of samples, from 0 on",
         table.locate(row), start, length);
  }
  const auto all = static_cast<double>(samples);
  if (start >= all) {
    fail(Fault::data,
         "{}: the gap starts at sample {}, past the end of the recording, whose samples are 0 to "
         "{}; mend or remove it",
         table.locate(row), start, samples - 1);
  }
  return {static_cast<Index>(start), static_cast<Index>(std::min(length, all + 1))};
}

}  // namespace

Gaps::Gaps(std::vector<RowRange> runs) {
  std::ranges::sort(runs, {}, &RowRange::first);
  for (const RowRange& run : runs) {
    if (run.count == 0) continue;
    if (runs_.empty() || runs_.back().end() < run.first) runs_.push_back(run);
    runs_.back().count = std::max(runs_.back().count, run.end() - runs_.back().first);
  }
}

std::span<const RowRange> Gaps::within(RowRange range) const { return touching(runs_, range); }

std::vector<RowRange> Gaps::around(RowRange range) const {
  std::vector<RowRange> parts;
  Index first = range.first;
  for (const RowRange& run : within(range)) {
    if (run.first > first) parts.push_back({first, run.first - first});
    first = run.end();
  }
  if (first < range.end()) parts.push_back({first, range.end() - first});
  return parts;
}

std::span<const RowRange> touching(std::span<const RowRange> runs, RowRange range) {
  const auto first = std::ranges::upper_bound(runs, range.first, {}, &RowRange::end);
  return {first, std::ranges::lower_bound(first, runs.end(), range.end(), {}, &RowRange::first)};
}

RowRange overlap(RowRange a, RowRange b) {
  const Index first = std::max(a.first, b.first);
  return {first, std::max<Index>(0, std::min(a.end(), b.end()) - first)};
}

void share_out(Index count, Index size, Team& team, const std::function<void(RowRange)>& visit) {
  work_in_parts(share_of(count, team.size(), team.rank()), size, team, [&](RowRange part) {
    visit(part);
    return true;
  });
}

Gaps read_gaps(const std::string& path, Index samples, Team& team, const Notify& warn) {
  Table table(TableFiles{{path}}, team);
  const std::vector<Field> fields = gap_fields(table);
  table.count_rows(team);
  std::vector<RowRange> runs;
  Chunk chunk;
  LabelCodes words;
  team.work_through([&] {
    const Index first = std::ssize(runs);
    table.read(first, std::min(rows_per_chunk(2), table.rows() - first), fields, chunk, words);
    for (Index i = 0; i < chunk.count(); ++i)
      runs.push_back(checked_gap(table, first + i, chunk.cells(0, i), chunk.cells(1, i), samples));
    return std::ssize(runs) < table.rows();
  });
  if (std::ranges::max(runs, {}, &RowRange::end).end() > samples) {
    warn(fmt::format("a gap of {} reaches past the last sample, {}, and is cut off there", path,
                     samples - 1));
  }
  for (RowRange& run : runs) run = overlap(run, {0, samples});
  return Gaps(std::move(runs));
}

}  // namespace shardgp::series
