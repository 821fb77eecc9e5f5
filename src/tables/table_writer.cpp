#include "tables/table_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <set>

#include "core/bytes.hpp"
#include "core/errors.hpp"
#include "files/hdf5.hpp"
#include "files/replacement.hpp"

namespace shardgp {
namespace {

using h5::check;
using h5::Handle;

class CsvWriter final : public TableWriter {
 public:
  CsvWriter(Path path, std::vector<OutputColumn> columns)
      : path_(std::move(path)), columns_(std::move(columns)) {}

  [[nodiscard]] std::string encode(const ConstView& cells) const override {
    fmt::memory_buffer text;
    for (Index i = 0; i < cells.cols(); ++i) {
      for (Index c = 0; c < cells.rows(); ++c) {
        if (columns_[c].words != nullptr) {
          text.append(csv_cell(columns_[c].words->text(cells(c, i))));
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
    Names header;
    for (const OutputColumn& column : columns_) header.push_back(csv_cell(column.name));
    append(join(header, ",") + '\n');
  }
  void append(std::string_view encoded) override { file_->write(encoded); }
  void commit() override { replacement_->commit(); }

 private:
  Path path_;
  std::vector<OutputColumn> columns_;
  std::unique_ptr<Replacement> replacement_;
  std::unique_ptr<File> file_;
};

// Writes each column as a chunked one-dimensional dataset.
class Hdf5Writer final : public TableWriter {
 public:
  Hdf5Writer(Path path, std::vector<OutputColumn> columns)
      : path_(std::move(path)), columns_(std::move(columns)) {}

  [[nodiscard]] std::string encode(const ConstView& cells) const override {
    return std::string(bytes_of(Matrix(cells.transpose())));
  }

  void open() override {
    replacement_ = std::make_unique<Replacement>(path_);
    guarded([&] { file_ = h5::create(replacement_->draft()); });
  }

  void append(std::string_view encoded) override {
    const std::vector<double> values = from_bytes<double>(encoded);
    const hsize_t count = values.size() / columns_.size();
    if (count == 0) return;
    guarded([&] {
      if (datasets_.empty()) create_datasets(count);
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        extend(c, std::span(values).subspan(c * count, count));
      }
    });
    rows_ += count;
  }

  void commit() override {
    guarded([&] {
      for (Handle& dataset : datasets_) dataset.close();
      file_.close();
    });
    replacement_->commit();
  }

 private:
  void guarded(const auto& action) {
    const auto lock = h5::lock();
    try {
      action();
    } catch (const h5::Failure& failure) {
      errno = failure.cause;
      fail_to_write(path_);
    }
  }

  void create_datasets(hsize_t chunk) {
    const hsize_t none = 0;
    const hsize_t unlimited = H5S_UNLIMITED;
    const Handle growing(H5Screate_simple(1, &none, &unlimited));
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    check(H5Pset_chunk_cache(access, 7, 2 * chunk * sizeof(double), 1));
    std::set<std::string> used = {"", "."};
    for (const auto& [name, words] : columns_) {
      std::string link = name;
      std::ranges::replace(link, '/', '_');
      while (!used.insert(link).second) link += '_';
      const Handle properties = h5::dataset_properties({chunk});
      if (words != nullptr) check(H5Premove_filter(properties, H5Z_FILTER_ALL));
      const Handle type =
          words != nullptr ? h5::string_type(H5T_VARIABLE) : Handle(H5Tcopy(H5T_IEEE_F64LE));
      datasets_.emplace_back(
          H5Dcreate2(file_, link.c_str(), type, growing, H5P_DEFAULT, properties, access));
      if (link != name) h5::write_attribute(datasets_.back(), "columns", name);
    }
  }

  void extend(std::size_t c, std::span<const double> values) {
    const hsize_t count = values.size();
    const hsize_t total = rows_ + count;
    check(H5Dset_extent(datasets_[c], &total));
    const Handle selection(H5Dget_space(datasets_[c]));
    check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, &rows_, nullptr, &count, nullptr));
    const auto write = [&](hid_t type, const void* data) {
      check(H5Dwrite(datasets_[c], type, h5::space({count}), selection, H5P_DEFAULT, data));
    };
    if (columns_[c].words == nullptr) return write(H5T_NATIVE_DOUBLE, values.data());
    Names texts;
    for (const double code : values) texts.push_back(columns_[c].words->text(code));
    std::vector<const char*> pointers;
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    write(h5::string_type(H5T_VARIABLE), pointers.data());
  }

  Path path_;
  std::vector<OutputColumn> columns_;
  std::unique_ptr<Replacement> replacement_;
  Handle file_;
  std::vector<Handle> datasets_;
  hsize_t rows_ = 0;
};

}  // namespace

bool TableWriter::is_text(const Path& path) {
  const std::string ending = lowercase(path.extension().string());
  return ending != ".h5" && ending != ".hdf5" && ending != ".hdf";
}

std::unique_ptr<TableWriter> TableWriter::to(const Path& path, std::vector<OutputColumn> columns) {
  if (!is_text(path)) return std::make_unique<Hdf5Writer>(path, std::move(columns));
  return std::make_unique<CsvWriter>(path, std::move(columns));
}

std::string csv_cell(std::string_view text) {
  std::string cell(text);
  if (text.find_first_of("=+-@\t\r") == 0 && !parse_number(text)) cell.insert(0, 1, '\'');
  const bool plain =
      cell.find_first_of(",;\"\t\r\n") == std::string::npos && !cell.starts_with('#');
  return plain ? cell : in_quotes(cell);
}

}  // namespace shardgp
