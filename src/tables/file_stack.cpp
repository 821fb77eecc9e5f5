#include "tables/file_stack.hpp"

#include "binary/hdf5_source.hpp"
#include "binary/netcdf_source.hpp"
#include "binary/npy_source.hpp"
#include "core/bytes.hpp"
#include "csv/csv_source.hpp"

namespace shardgp {

FileStack::FileStack(const Names& paths, const ReadOptions& reading, Team& team) {
  team.work_through([&] {
    const std::string& path = paths[sources_.size()];
    std::unique_ptr<Source> source = open_npy_table(path, reading);
    if (!source) source = open_netcdf_table(path, reading);
    if (!source) source = open_hdf5_table(path, reading);
    add(source ? std::move(source) : std::make_unique<CsvSource>(path, reading));
    return sources_.size() < paths.size();
  });
}

void FileStack::add(std::unique_ptr<Source> source) {
  const Source& added = *sources_.emplace_back(std::move(source));
  const Names& names = first().names();
  const std::string path = added.path();
  if (added.names().empty())
    fail(Fault::data, "{} has no columns; see --header and --delimiter", path);
  if (std::ssize(added.names()) > most_columns) {
    fail(Fault::data, "{} has more than {} columns, which is the limit", path, most_columns);
  }
  if (added.names().size() != names.size()) {
    fail(Fault::data,
         "{} has {} columns, but {} has {}; the files of --data must match, and a file of targets "
         "goes in --target-data",
         path, added.names().size(), first().path().string(), names.size());
  }
  const bool by_name = first().has_header() && added.has_header() && added.names() != names;
  std::vector<std::size_t>& positions = positions_.emplace_back();
  for (const std::string& name : names) {
    const auto found = by_name ? find_name(added.names(), name, false) : positions.size();
    if (!found) {
      fail(Fault::data, "{} has no column {}, which {} has; the files of one table must match",
           path, shown(name), first().path().string());
    }
    positions.push_back(*found);
  }
}

void FileStack::count_rows(Team& team) {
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

std::string FileStack::title() const {
  const std::string path = first().path();
  return sources_.size() == 1 ? path : fmt::format("{} (and {} more)", path, sources_.size() - 1);
}

// Returns the index of the source that holds `row`, and closes the previous source if it is a
// different one. Only one is open at a time.
std::size_t FileStack::visit(Index row) {
  const auto source =
      static_cast<std::size_t>(std::ranges::upper_bound(ends_, row) - ends_.begin());
  if (source != current_) sources_[current_]->close();
  return current_ = source;
}

void FileStack::read(Index first, std::span<const Field> fields, View out, LabelCodes& words) {
  for (Index row = first; row < first + out.cols();) {
    const std::size_t source = visit(row);
    std::vector<Field> own(fields.begin(), fields.end());
    for (Field& field : own) field.column = positions_[source][field.column];
    const Index part = std::min(first + out.cols(), ends_[source]) - row;
    sources_[source]->read(row - start(source), own, columns(out, row - first, part), words);
    row += part;
  }
}

std::string FileStack::locate(Index row) {
  const std::size_t source = visit(row);
  return sources_[source]->locate(row - start(source));
}

}  // namespace shardgp
