#include "io/hdf5_source.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "io/hdf5.hpp"

namespace shardgp {
namespace {

using h5::check;
using h5::Handle;

struct Dataset {
  std::string path;
  Index rows = 0;
  Index width = 1;
  bool is_matrix = false;
  bool transposed = false;  // as MATLAB stores them
  // NetCDF's conventions
  std::optional<double> fill;
  double scale = 1;
  double offset = 0;
  Handle handle;
};

struct Column {
  std::size_t dataset;
  Index position;      // in a matrix
  std::string member;  // of a compound
  bool words;
};

bool is_readable(H5T_class_t kind) {
  return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || kind == H5T_STRING;
}

class Hdf5Source final : public Source {
 public:
  explicit Hdf5Source(const Path& path) : Source(path) {
    const Handle file = h5::open(path);
    if (!h5::text_attribute(file, "shardgp_file").empty()) {
      fail(Fault::data, "{} is a model or a checkpoint, not a table", path.string());
    }
    for (const std::string& name : h5::datasets_in(file)) add(file, name);
    if (names_.empty()) fail(Fault::data, "{} holds no vector or matrix", path.string());
  }

  [[nodiscard]] const Names& names() const override { return names_; }
  [[nodiscard]] bool holds_words(std::size_t column) const override {
    return columns_[column].words;
  }
  [[nodiscard]] Index rows() const override { return datasets_.front().rows; }
  std::string locate(Index row) override {
    return fmt::format("{}, row {}", path().string(), row + 1);
  }
  void close() override {
    for (Dataset& dataset : datasets_) dataset.handle = {};
    file_ = {};
  }

  void read(Index first, std::span<const Field> fields, View out, Words& words) override {
    const Column* loaded = nullptr;  // a matrix is read once for all its neighbouring fields
    for (Index f = 0; f < out.rows(); ++f) {
      const Column& column = columns_[fields[f].column];
      try {
        if (loaded == nullptr || loaded->dataset != column.dataset || !column.member.empty()) {
          load(column, first, out.cols());
        }
      } catch (const h5::Failure&) {
        fail(Fault::data,
             "cannot read {} in {}: the file is damaged, or compressed with something other than "
             "gzip",
             shown(datasets_[column.dataset].path), path().string());
      }
      loaded = &column;
      for (Index i = 0; i < out.cols(); ++i)
        out(f, i) = value(fields[f], first, i, out.cols(), words);
    }
  }

 private:
  void add(hid_t file, const std::string& name) {
    const Handle handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Dget_type(handle));
    const h5::Shape shape = h5::shape_of(handle);
    const H5T_class_t kind = H5Tget_class(type);
    if (shape.empty() || shape.size() > 2 || !(is_readable(kind) || kind == H5T_COMPOUND)) return;

    Dataset dataset;
    dataset.path = name;
    dataset.is_matrix = shape.size() == 2;
    dataset.transposed = dataset.is_matrix && !h5::text_attribute(handle, "MATLAB_class").empty();
    dataset.rows = static_cast<Index>(shape[dataset.transposed ? 1 : 0]);
    if (dataset.is_matrix) dataset.width = static_cast<Index>(shape[dataset.transposed ? 0 : 1]);
    dataset.fill = h5::number_attribute(handle, "_FillValue");
    dataset.scale = h5::number_attribute(handle, "scale_factor").value_or(1);
    dataset.offset = h5::number_attribute(handle, "add_offset").value_or(0);
    if (!datasets_.empty() && dataset.rows != rows()) {
      if (kind == H5T_STRING) return;  // such as a list of names
      fail(Fault::data, "in {}, {} has {} rows but {} has {}; a table's datasets must match",
           path().string(), shown(name), dataset.rows, shown(datasets_[0].path), rows());
    }
    if (dataset.width > most_columns) {
      fail(Fault::data, "in {}, {} has {} columns, and the limit is {}; is it transposed?",
           path().string(), shown(name), dataset.width, most_columns);
    }
    if (kind == H5T_COMPOUND) {
      add_members(type);
    } else {
      add_columns(handle, dataset, kind == H5T_STRING);
    }
    datasets_.push_back(std::move(dataset));
  }

  void add_members(hid_t type) {
    for (int i = 0; i < H5Tget_nmembers(type); ++i) {
      if (!is_readable(H5Tget_member_class(type, i))) continue;
      const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, i),
                                                                 H5free_memory);
      names_.emplace_back(name.get());
      columns_.push_back(
          {datasets_.size(), 0, name.get(), H5Tget_member_class(type, i) == H5T_STRING});
    }
  }

  void add_columns(hid_t handle, const Dataset& dataset, bool words) {
    const Names given = h5::text_attribute(handle, "columns");
    for (Index c = 0; c < dataset.width; ++c) {
      const std::string number = dataset.width > 1 ? std::to_string(c + 1) : "";
      names_.push_back(std::ssize(given) == dataset.width ? given[c] : dataset.path + number);
      columns_.push_back({datasets_.size(), c, "", words});
    }
  }

  // Reads `count` whole rows of the column's dataset into `numbers_` or `texts_`.
  void load(const Column& column, Index first, Index count) {
    Dataset& dataset = datasets_[column.dataset];
    if (file_ < 0) file_ = h5::open(path());
    if (dataset.handle < 0)
      dataset.handle = Handle(H5Dopen2(file_, dataset.path.c_str(), H5P_DEFAULT));
    h5::Shape start = {static_cast<hsize_t>(first), 0};
    h5::Shape extent = {static_cast<hsize_t>(count), static_cast<hsize_t>(dataset.width)};
    if (dataset.transposed) {
      std::swap(start[0], start[1]);
      std::swap(extent[0], extent[1]);
    }
    extent.resize(dataset.is_matrix ? 2 : 1);
    const Handle selection(H5Dget_space(dataset.handle));
    check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                              nullptr));

    const auto read_as = [&](hid_t type, void* out) {
      Handle wrapped;
      if (!column.member.empty()) {
        wrapped = Handle(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
        check(H5Tinsert(wrapped, column.member.c_str(), 0, type));
        type = wrapped;
      }
      return H5Dread(dataset.handle, type, h5::space(extent), selection, H5P_DEFAULT, out);
    };
    if (!column.words) {
      numbers_.resize(count * dataset.width);
      check(read_as(H5T_NATIVE_DOUBLE, numbers_.data()));
      return;
    }
    Handle type(H5Dget_type(dataset.handle));
    if (!column.member.empty()) {
      type = Handle(H5Tget_member_type(type, H5Tget_member_index(type, column.member.c_str())));
    }
    texts_ = h5::read_strings(type, count * dataset.width, read_as);
  }

  double value(const Field& field, Index first, Index i, Index count, Words& words) {
    const Column& column = columns_[field.column];
    const Dataset& dataset = datasets_[column.dataset];
    const Index at =
        dataset.transposed ? column.position * count + i : i * dataset.width + column.position;
    if (!column.words) {
      const double number = numbers_[at];
      if (std::isfinite(number) && number != dataset.fill)
        return number * dataset.scale + dataset.offset;
      refuse_cell(locate(first + i), field.column,
                  number == dataset.fill ? "" : fmt::format("{}", number));
    }
    const std::string_view text = trim(texts_[at]);
    const auto number = parse_number(text);
    if (number && std::isfinite(*number)) return *number;
    if (!field.label || (marks_missing(text) && !field.optional))
      refuse_cell(locate(first + i), field.column, text);
    return words.code(text);
  }

  Names names_;
  std::vector<Column> columns_;
  Handle file_;
  std::vector<Dataset> datasets_;
  std::vector<double> numbers_;
  Names texts_;
};

}  // namespace

std::unique_ptr<Source> open_hdf5_table(const Path& path) {
  if (!h5::is_hdf5(path)) return nullptr;
  try {
    return std::make_unique<Hdf5Source>(path);
  } catch (const h5::Failure&) {
    fail(Fault::data, "cannot read {}: it is damaged, or in a format newer than HDF5 {} knows",
         path.string(), h5::library_version());
  }
}

}  // namespace shardgp
