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

Table::Table(const TableFiles& files, Team& team) : files_(files) {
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

// An empty row in a file of inputs or of targets has a partner in the other file, unless it is only
// there for spacing. So empty rows count whenever that gives both files the same length.
void Table::pair_empty_rows(Team& team) {
  const bool keeps = files_.reading.keeps_empty_rows;
  if (keeps ? stacks_.back().rows() == rows() : omissions().notices.empty()) return;
  ReadOptions reading = files_.reading;
  reading.keeps_empty_rows = !keeps;
  std::vector<FileStack> others;
  for (const Names* paths : {&files_.paths, &files_.beside})
    others.emplace_back(*paths, reading, team).count_rows(team);
  if (others[0].rows() == others[1].rows()) stacks_ = std::move(others);
}

void Table::count_rows(Team& team) {
  for (FileStack& stack : stacks_) stack.count_rows(team);
  if (stacks_.size() > 1) pair_empty_rows(team);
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

Names Table::spell_out(const Names& marks, const Notify& warn) const {
  Names spelled;
  for (const std::string& item : marks) {
    const auto [columns, mark] = split_mark(item, names_, stacks_[0].first().full_names());
    for (const std::size_t column : columns) spelled.push_back(names_[column] + '=' + mark);
    if (!columns.empty()) continue;
    spelled.push_back(item);
    if (const auto equals = item.find('=', 1); equals != std::string::npos) {
      const std::string name = item.substr(0, equals);
      warn(
          fmt::format("--missing: {} has no column {}{}, so the whole text {} is taken as the mark",
                      title(), shown(name), did_you_mean(name, names_), shown(item)));
    }
  }
  return spelled;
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
