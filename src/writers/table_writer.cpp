#include "writers/table_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "files/replacement.hpp"
#include "writers/column_writer.hpp"
#include "writers/gzip_packer.hpp"

namespace shardgp {
namespace {

// Endings that promise another format than the CSV which such a file gets.
constexpr std::array other_format_endings = {
    ".parquet", ".pq",    ".feather", ".arrow", ".orc",  ".avro", ".xlsx",   ".xls",  ".ods",
    ".json",    ".jsonl", ".npy",     ".npz",   ".mat",  ".pkl",  ".pickle", ".rds",  ".rdata",
    ".dta",     ".sav",   ".fits",    ".zarr",  ".grib", ".grb",  ".tif",    ".tiff", ".sqlite",
    ".db",      ".tsv",   ".zip",     ".bz2",   ".xz",   ".zst",  ".tar",    ".tgz"};

bool is_hdf5_ending(const std::string& ending) {
  return ending == ".h5" || ending == ".hdf5" || ending == ".hdf";
}

bool is_netcdf_ending(const std::string& ending) { return ending == ".nc" || ending == ".nc4"; }

class CsvWriter final : public TableWriter {
 public:
  CsvWriter(Path path, std::vector<OutputColumn> columns, bool is_packed)
      : path_(std::move(path)), columns_(std::move(columns)), is_packed_(is_packed) {}

  [[nodiscard]] std::string encode(const ConstView& cells) const override {
    fmt::memory_buffer text;
    for (Index i = 0; i < cells.cols(); ++i) {
      for (Index c = 0; c < cells.rows(); ++c) {
        if (columns_[c].words != nullptr) {
          text.append(csv_cell(columns_[c].text(cells(c, i))));
        } else if (std::isnan(cells(c, i))) {
          text.append(std::string_view("NaN"));  // a row of empty cells would be skipped when read
        } else {
          fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), cells(c, i));  // round-trips
        }
        text.push_back(c + 1 < cells.rows() ? ',' : '\n');
      }
    }
    return fmt::to_string(text);
  }

  void open() override {
    replacement_ = std::make_unique<Replacement>(path_);
    file_ = std::make_unique<File>(replacement_->open());
    if (is_packed_) packer_ = std::make_unique<GzipPacker>();
    Names header;
    for (const OutputColumn& column : columns_) header.push_back(csv_cell(column.name));
    append(join(header, ",") + '\n');
  }
  void append(std::string_view encoded) override {
    if (packer_) return file_->write(packer_->pack(encoded));
    file_->write(encoded);
  }
  void commit() override {
    if (packer_) file_->write(packer_->finish());
    replacement_->commit();
  }

 private:
  Path path_;
  std::vector<OutputColumn> columns_;
  bool is_packed_;
  std::unique_ptr<Replacement> replacement_;
  std::unique_ptr<File> file_;
  std::unique_ptr<GzipPacker> packer_;
};

}  // namespace

bool TableWriter::is_netcdf(const Path& path) {
  return is_netcdf_ending(lowercase(path.extension().string()));
}

bool TableWriter::is_text(const Path& path) {
  const std::string ending = lowercase(path.extension().string());
  return !is_hdf5_ending(ending) && !is_netcdf_ending(ending);
}

std::unique_ptr<TableWriter> TableWriter::to(const Path& path, std::vector<OutputColumn> columns,
                                             const Notify& warn) {
  std::string ending = lowercase(path.extension().string());
  if (is_hdf5_ending(ending)) return hdf5_writer(path, std::move(columns));
  if (is_netcdf_ending(ending)) return netcdf_writer(path, std::move(columns));
  const bool is_packed = ending == ".gz";
  if (is_packed) ending = lowercase(path.stem().extension().string());
  if (is_hdf5_ending(ending) || is_netcdf_ending(ending) ||
      std::ranges::count(other_format_endings, ending) > 0) {
    warn(fmt::format(
        "{} is written as {}CSV despite its name; the formats for output are .csv, .csv.gz, .h5 "
        "and .nc",
        path.string(), is_packed ? "compressed " : ""));
  }
  return std::make_unique<CsvWriter>(path, std::move(columns), is_packed);
}

std::string csv_cell(std::string_view text) {
  std::string cell(text);
  if (text.find_first_of("=+-@\t\r") == 0) {
    std::string with_point = cell;
    std::ranges::replace(with_point, ',', '.');
    if (!parse_number(with_point)) cell.insert(0, 1, '\'');
  }
  const bool plain =
      cell.find_first_of(",;\"\t\r\n") == std::string::npos && !cell.starts_with('#');
  return plain ? cell : in_quotes(cell);
}

}  // namespace shardgp
