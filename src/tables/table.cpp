#include "tables/table.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/name_patterns.hpp"

namespace shardgp {

Index rows_per_chunk(Index width) {
  constexpr std::size_t most_cells = std::size_t{1} << 18U;
  return static_cast<Index>(std::clamp<std::size_t>(std::bit_floor(most_cells / width), 256, 8192));
}

Table::Table(const TableFiles& files, Team& team) {
  names_ = stacks_.emplace_back(files.paths, files.reading, team).first().names();
  if (files.beside.empty()) return;
  const Source& targets = stacks_.emplace_back(files.beside, files.reading, team).first();
  for (std::size_t c = 0; c < targets.names().size(); ++c) {
    const std::string number = targets.names().size() > 1 ? std::to_string(c + 1) : "";
    names_.push_back(targets.has_header() ? targets.names()[c] : "target" + number);
  }
}

Table::Table(std::unique_ptr<Source> source) {
  names_ = stacks_.emplace_back(std::move(source)).first().names();
}

void Table::count_rows(Team& team) {
  for (FileStack& stack : stacks_) stack.count_rows(team);
  if (stacks_.back().rows() != rows()) {
    fail(Fault::data, "{} has {} rows, but {} has {}; each row needs its target", title(), rows(),
         stacks_.back().title(), stacks_.back().rows());
  }
}

std::optional<std::size_t> Table::find(const std::string& name, bool numbers) const {
  if (const auto found = find_name(names_, name, numbers)) return found;
  Names paths = stacks_[0].first().full_names();
  if (const auto found = find_name(paths, Path(name).relative_path().string(), false)) return found;
  // Earlier models know the numbered columns of a pandas frame by their dataset's name alone.
  for (std::string& path : paths) path = Path(path).filename();
  return std::ranges::count(paths, name) == 1 ? find_name(paths, name, false) : std::nullopt;
}

std::vector<std::size_t> Table::find_all(const std::string& item) const {
  if (const auto column = find(item, true)) return {*column};
  return match_names(names_, item);
}

void Table::read(Index first, Index count, std::span<const Field> fields, Chunk& out,
                 LabelCodes& words) {
  out.shape(std::ssize(fields), count);
  (*out.weight).setOnes();
  std::iota(out.number.begin(), out.number.end(), first);
  if (stacks_.size() == 1) return stacks_[0].read(first, fields, *out.cells, words);
  for (std::size_t s = 0; s < stacks_.size(); ++s) {
    std::vector<Field> own;
    std::vector<Index> places;
    for (Index f = 0; f < std::ssize(fields); ++f) {
      if (side(fields[f].column) != s) continue;
      own.emplace_back(fields[f]).column = within_file(fields[f].column);
      places.push_back(f);
    }
    Matrix cells(std::ssize(own), count);
    stacks_[s].read(first, own, view(cells), words);
    (*out.cells)(places, Eigen::indexing::all) = cells;
  }
}

Omissions Table::omissions() const {
  Omissions all;
  for (const FileStack& stack : stacks_) {
    for (const auto& source : stack.sources()) {
      Omissions own = source->omissions();
      std::ranges::move(own.notices, std::back_inserter(all.notices));
      std::ranges::move(own.warnings, std::back_inserter(all.warnings));
      if (source.get() != &stack.first()) continue;
      // With files of targets, all their columns are the default targets, and no others are.
      for (UnreadableColumn& column : own.unreadable) {
        if (stacks_.size() > 1) column.is_last = &stack == &stacks_.back();
        all.unreadable.push_back(std::move(column));
      }
    }
  }
  return all;
}

void Table::require_unique(std::size_t column) const {
  if (std::ranges::count(names(), names()[column]) > 1) {
    fail(Fault::data, "{} has several columns called {}; give them different names", title(),
         shown(names()[column]));
  }
}

void scan_share(Table& table, std::span<const Field> fields, Team& team,
                const std::function<bool(Chunk&, const LabelCodes&)>& visit) {
  Chunk chunk;
  work_in_parts(table.share(team), rows_per_chunk(std::ssize(fields)), team, [&](RowRange part) {
    LabelCodes words;
    table.read(part.first, part.count, fields, chunk, words);
    return visit(chunk, words);
  });
}

}  // namespace shardgp
