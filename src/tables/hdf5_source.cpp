#include "tables/hdf5_source.hpp"

#include "core/errors.hpp"
#include "tables/hdf5_layout.hpp"

namespace shardgp {
namespace {

using h5::check;
using h5::Column;
using h5::Dataset;
using h5::Handle;

// Opens a dataset with a cache just large enough for the chunks that one row spans, so that a
// sequential read decompresses each chunk once.
Handle open_for_scanning(hid_t file, const Dataset& dataset) {
  std::array<hsize_t, 2> chunk = {0, 1};
  std::size_t cell_bytes = 0;
  {
    const Handle plain(H5Dopen2(file, dataset.path.c_str(), H5P_DEFAULT));
    const Handle creation(H5Dget_create_plist(plain));
    if (H5Pget_layout(creation) == H5D_CHUNKED) check(H5Pget_chunk(creation, 2, chunk.data()));
    cell_bytes = H5Tget_size(Handle(H5Dget_type(plain)));
  }
  if (dataset.transposed) std::swap(chunk[0], chunk[1]);
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  const std::size_t across = dataset.width + chunk[1] - 1;
  check(H5Pset_chunk_cache(access, 10 * dataset.width + 1, chunk[0] * across * cell_bytes, 1));
  return Handle(H5Dopen2(file, dataset.path.c_str(), access));
}

class Hdf5Source final : public Source {
 public:
  Hdf5Source(const Path& path, const ReadOptions& reading)
      : Source(path, reading),
        layout_(h5::detect_layout(path, reading.datasets)),
        handles_(layout_.datasets.size()) {
    for (const Column& column : layout_.columns) {
      names_.push_back(column.name);
      contents_.push_back(column.is_text && rows() > 0 ? classify_text(column) : Content::numbers);
    }
    close();
  }

  [[nodiscard]] const Names& names() const override { return names_; }
  [[nodiscard]] Names full_names() const override {
    Names all;
    for (const Column& column : layout_.columns) all.push_back(column.full_name);
    return all;
  }
  [[nodiscard]] Content content(std::size_t column) const override { return contents_[column]; }
  [[nodiscard]] std::string format() const override {
    Names paths;
    for (const Dataset& dataset : layout_.datasets) paths.push_back(dataset.path);
    return "HDF5, from " + some_of(paths);
  }
  [[nodiscard]] Index rows() const override { return layout_.datasets.front().rows; }
  std::string locate(Index row) override {
    return fmt::format("{}, row {}", path().string(), row + 1);
  }
  void close() override {
    for (Handle& handle : handles_) handle = {};
    file_ = {};
  }

  void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) override {
    const Column* loaded = nullptr;  // consecutive fields from one matrix share a single read
    for (Index f = 0; f < out.rows(); ++f) {
      const Column& column = layout_.columns[fields[f].column];
      try {
        if (loaded == nullptr || loaded->dataset != column.dataset || !column.member.empty())
          load(column, first, out.cols());
      } catch (const h5::Failure&) {
        fail(Fault::data,
             "cannot read {} in {}: the file is damaged, or compressed with something other than "
             "gzip",
             shown(layout_.datasets[column.dataset].path), path().string());
      }
      loaded = &column;
      for (Index i = 0; i < out.cols(); ++i)
        out(f, i) = value(fields[f], first + i, place(column, i, out.cols()), words);
    }
  }

 private:
  // Returns the index of the column's cell in row i, within a buffer of `count` loaded rows.
  [[nodiscard]] Index place(const Column& column, Index i, Index count) const {
    const Dataset& dataset = layout_.datasets[column.dataset];
    return dataset.transposed ? column.position * count + i : i * dataset.width + column.position;
  }

  Content classify_text(const Column& column) {
    const Index count = std::min(head_rows, rows());
    load(column, 0, count);
    Names words;
    Index numbers = 0;
    for (Index i = 0; i < count; ++i) {
      const std::string_view text = trim(texts_[place(column, i, count)]);
      if (missing().has(text)) continue;
      if (parse_number(text)) {
        ++numbers;
      } else {
        words.emplace_back(text);
      }
    }
    return classify(words, numbers);
  }

  // Reads `count` whole rows of the column's dataset into `numbers_` or `texts_`.
  void load(const Column& column, Index first, Index count) {
    const auto lock = h5::lock();
    const Dataset& dataset = layout_.datasets[column.dataset];
    Handle& handle = handles_[column.dataset];
    if (file_ < 0) file_ = h5::open(path());
    if (handle < 0) handle = open_for_scanning(file_, dataset);

    h5::Shape start = {static_cast<hsize_t>(first), 0};
    h5::Shape extent = {static_cast<hsize_t>(count), static_cast<hsize_t>(dataset.width)};
    if (dataset.transposed) {
      std::swap(start[0], start[1]);
      std::swap(extent[0], extent[1]);
    }
    extent.resize(dataset.is_matrix ? 2 : 1);
    const Handle selection(H5Dget_space(handle));
    check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                              nullptr));

    const auto read_as = [&](hid_t type, void* out) {
      Handle wrapped;
      if (!column.member.empty()) {
        wrapped = Handle(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
        check(H5Tinsert(wrapped, column.member.c_str(), 0, type));
        type = wrapped;
      }
      return H5Dread(handle, type, h5::space(extent), selection, H5P_DEFAULT, out);
    };
    if (!column.is_text) {
      numbers_.resize(count * dataset.width);
      check(read_as(H5T_NATIVE_DOUBLE, numbers_.data()));
      return;
    }
    Handle type(H5Dget_type(handle));
    if (!column.member.empty()) {
      type = Handle(H5Tget_member_type(type, H5Tget_member_index(type, column.member.c_str())));
    }
    texts_ = h5::read_strings(type, count * dataset.width, read_as);
  }

  double value(const Field& field, Index row, Index at, LabelCodes& words) {
    const Column& column = layout_.columns[field.column];
    if (column.is_text) {
      const std::string text(trim(texts_[at]));
      const auto number = parse_number(text);
      return number ? take_number(field, row, *number) : take_word(field, row, text, words);
    }
    const Dataset& dataset = layout_.datasets[column.dataset];
    if (std::ranges::count(dataset.fills, numbers_[at]) > 0)
      return take_word(field, row, "", words);
    return take_number(field, row, numbers_[at] * dataset.scale + dataset.offset);
  }

  h5::Layout layout_;
  Names names_;
  std::vector<Content> contents_;
  Handle file_;
  std::vector<Handle> handles_;
  std::vector<double> numbers_;
  Names texts_;
};

}  // namespace

std::unique_ptr<Source> open_hdf5_table(const Path& path, const ReadOptions& reading) {
  if (!h5::is_hdf5(path)) return nullptr;
  const auto lock = h5::lock();
  try {
    return std::make_unique<Hdf5Source>(path, reading);
  } catch (const h5::Failure&) {
    fail(Fault::data, "cannot read {}: it is damaged, or in a format newer than HDF5 {} knows",
         path.string(), h5::library_version());
  }
}

}  // namespace shardgp
