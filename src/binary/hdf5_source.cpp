#include "binary/hdf5_source.hpp"

#include "binary/hdf5_layout.hpp"
#include "binary/hdf5_links.hpp"
#include "core/errors.hpp"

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

// Returns why the cells of a dataset could not be read.
std::string unread_dataset_cause(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::string cause = h5::missing_filter(
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
    if (!cause.empty()) return cause;
  }
  if (H5Pget_external_count(creation) > 0)
    return "its cells are in a separate file, which is absent or cannot be read";
  if (H5Pget_layout(creation) == H5D_VIRTUAL)
    return "it is a virtual dataset, and a source is damaged or needs a filter that HDF5 lacks";
  return "the file is damaged";
}

class Hdf5Source final : public BinarySource {
 public:
  Hdf5Source(const Path& path, const ReadOptions& reading)
      : BinarySource(path, reading),
        layout_(h5::detect_layout(path, reading.datasets)),
        handles_(layout_.datasets.size()) {
    describe({layout_.columns.begin(), layout_.columns.end()}, layout_.omissions);
  }

  [[nodiscard]] std::string format() const override {
    Names paths;
    for (const Dataset& dataset : layout_.datasets) paths.push_back(dataset.path);
    return "HDF5, from " + some_of(paths);
  }
  [[nodiscard]] Index rows() const override { return layout_.datasets.front().rows; }
  void close() override {
    blocks_.clear();
    for (Handle& handle : handles_) handle = {};
    file_ = {};
  }

 private:
  void fetch(std::size_t c, RowRange range, const Receiver& receive) override {
    const Column& column = layout_.columns[c];
    const Dataset& dataset = layout_.datasets[column.dataset];
    if (range.first != loaded_.first || range.count != loaded_.count) blocks_.clear();
    loaded_ = range;
    const std::pair key(column.dataset, column.member);
    if (!blocks_.contains(key)) blocks_.emplace(key, load(column, range));
    const StoredCells& cells = blocks_.at(key);
    if (dataset.transposed) {
      pass_evenly(cells, column.position * range.count, 1, range.count, receive);
    } else {
      pass_evenly(cells, column.position, cells.count() / range.count, range.count, receive);
    }
  }

  // Reads whole rows of the column's dataset, or of its member.
  StoredCells load(const Column& column, RowRange range) {
    const auto lock = h5::lock();
    const Dataset& dataset = layout_.datasets[column.dataset];
    Handle& handle = handles_[column.dataset];
    h5::Shape start = {static_cast<hsize_t>(range.first), 0};
    h5::Shape extent = {static_cast<hsize_t>(range.count), static_cast<hsize_t>(dataset.width)};
    if (dataset.transposed) {
      std::swap(start[0], start[1]);
      std::swap(extent[0], extent[1]);
    }
    extent.resize(dataset.is_matrix ? 2 : 1);
    try {
      if (handle < 0) handle = open_whole(dataset);
      const Handle selection(H5Dget_space(handle));
      check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                                nullptr));
      return h5::read_cells(handle, h5::CellType(handle, column.member), selection, extent);
    } catch (const h5::Failure&) {
      refuse_dataset(dataset, handle < 0 ? "the file is damaged" : unread_dataset_cause(handle));
    }
  }

  Handle open_whole(const Dataset& dataset) {
    if (file_ < 0) file_ = h5::open(path());
    Handle handle = open_for_scanning(file_, dataset);
    if (const std::string gap = h5::gap_in_virtual(handle); !gap.empty())
      refuse_dataset(dataset, gap);
    return handle;
  }

  [[noreturn]] void refuse_dataset(const Dataset& dataset, const std::string& cause) const {
    fail(Fault::data, "cannot read {} in {}: {}", shown(dataset.path), path().string(), cause);
  }

  h5::Layout layout_;
  Handle file_;
  std::vector<Handle> handles_;
  // The rows `loaded_` by dataset and member, so that the columns of a matrix share a single read.
  std::map<std::pair<std::size_t, std::string>, StoredCells> blocks_;
  RowRange loaded_;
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
