#include "io/table.hpp"

#include <algorithm>
#include <bit>

#include "core/bytes.hpp"
#include "io/csv_source.hpp"
#include "io/hdf5_source.hpp"

namespace shardgp {

Index rows_per_chunk(Index width) {
  constexpr std::size_t most_cells = std::size_t{1} << 18U;
  return static_cast<Index>(std::clamp<std::size_t>(std::bit_floor(most_cells / width), 256, 8192));
}

Table::Table(const TableFiles& files, Team& team) {
  const Names& paths = files.paths;
  team.work_through([&] {
    const std::string& path = paths[sources_.size()];
    std::unique_ptr<Source> source = open_hdf5_table(path);
    add(source ? std::move(source) : std::make_unique<CsvSource>(path));
    return sources_.size() < paths.size();
  });
}

void Table::add(std::unique_ptr<Source> source) {
  const Source& added = *sources_.emplace_back(std::move(source));
  const std::string path = added.path();
  if (std::ssize(added.names()) > most_columns) {
    fail(Fault::data, "{} has more than {} columns, which is the limit", path, most_columns);
  }
  if (added.names().size() != names().size()) {
    fail(Fault::data, "{} has {} columns, but {} has {}; the files of one table must match", path,
         added.names().size(), first().path().string(), names().size());
  }
  const bool by_name = has_header() && added.has_header() && added.names() != names();
  std::vector<std::size_t>& positions = positions_.emplace_back();
  for (const std::string& name : names()) {
    const auto found = by_name ? find_name(added.names(), name, false) : positions.size();
    if (!found) {
      fail(Fault::data, "{} has no column {}, which {} has; the files of one table must match",
           path, shown(name), first().path().string());
    }
    positions.push_back(*found);
  }
}

void Table::count_rows(Team& team) {
  std::vector<std::pair<const CsvSource*, Index>> pieces;
  for (const auto& source : sources_) {
    const auto* text = dynamic_cast<const CsvSource*>(source.get());
    for (Index p = 0; text != nullptr && p < text->pieces(); ++p) pieces.emplace_back(text, p);
  }
  std::vector<CsvSource::Count> counts;
  std::size_t next = pieces.size() * team.rank() / team.size();
  const std::size_t end = pieces.size() * (team.rank() + 1) / team.size();
  team.work_through([&] {
    if (next < end) counts.push_back(pieces[next].first->count(pieces[next].second));
    return ++next < end;
  });
  counts = from_bytes<CsvSource::Count>(team.concatenate(std::string(bytes_of(counts))));

  std::span<const CsvSource::Count> rest = counts;
  for (const auto& source : sources_) {
    if (auto* text = dynamic_cast<CsvSource*>(source.get())) {
      text->link(rest.first(text->pieces()));
      rest = rest.subspan(text->pieces());
    }
    ends_.push_back(start(ends_.size()) + source->rows());
  }
  if (rows() == 0) fail(Fault::data, "{} has no rows of data", title());
}

std::string Table::title() const {
  const std::string path = first().path();
  return sources_.size() == 1 ? path : fmt::format("{} (and {} more)", path, sources_.size() - 1);
}

// The source that holds `row`. Only one is open at a time.
std::size_t Table::visit(Index row) {
  const auto source =
      static_cast<std::size_t>(std::ranges::upper_bound(ends_, row) - ends_.begin());
  if (source != current_) sources_[current_]->close();
  return current_ = source;
}

void Table::read(Index first, Index count, std::span<const Field> fields, Chunk& out,
                 Words& words) {
  out.shape(std::ssize(fields), count);
  (*out.weight).setOnes();
  for (Index i = 0; i < count; ++i) out.number[i] = first + i;
  for (Index row = first; row < first + count;) {
    const std::size_t source = visit(row);
    std::vector<Field> own(fields.begin(), fields.end());
    for (Field& field : own) field.column = positions_[source][field.column];
    const Index part = std::min(first + count, ends_[source]) - row;
    sources_[source]->read(row - start(source), own, columns(*out.cells, row - first, part), words);
    row += part;
  }
}

std::string Table::locate(Index row) {
  const std::size_t source = visit(row);
  return sources_[source]->locate(row - start(source));
}

void Table::require_unique(std::size_t column) const {
  if (std::ranges::count(names(), names()[column]) > 1) {
    fail(Fault::data, "{} has several columns called {}; give them different names", title(),
         shown(names()[column]));
  }
}

}  // namespace shardgp
