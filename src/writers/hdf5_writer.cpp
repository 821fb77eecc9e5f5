#include <algorithm>
#include <set>

#include "files/hdf5.hpp"
#include "files/replacement.hpp"
#include "writers/column_writer.hpp"

namespace shardgp {
namespace {

using h5::check;
using h5::Handle;

// Writes each column as a chunked one-dimensional dataset.
class Hdf5Writer final : public ColumnWriter {
 public:
  using ColumnWriter::ColumnWriter;

  void open() override {
    replacement_ = std::make_unique<Replacement>(path());
    guarded([&] { file_ = h5::create(replacement_->draft()); });
  }

  void commit() override {
    guarded([&] {
      if (datasets_.empty()) create_datasets(1);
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
      fail_to_write(path());
    }
  }

  void create_datasets(hsize_t chunk) {
    const hsize_t none = 0;
    const hsize_t unlimited = H5S_UNLIMITED;
    const Handle growing(H5Screate_simple(1, &none, &unlimited));
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    check(H5Pset_chunk_cache(access, 7, 2 * chunk * sizeof(double), 1));
    std::set<std::string> used = {"", "."};
    for (const auto& [name, words] : columns()) {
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

  void write_column(std::size_t c, RowRange rows, const void* cells) override {
    const auto first = static_cast<hsize_t>(rows.first);
    const auto count = static_cast<hsize_t>(rows.count);
    const hsize_t total = first + count;
    guarded([&] {
      if (datasets_.empty()) create_datasets(count);
      check(H5Dset_extent(datasets_[c], &total));
      const Handle selection(H5Dget_space(datasets_[c]));
      check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
      const Handle type = columns()[c].words != nullptr ? h5::string_type(H5T_VARIABLE)
                                                        : Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
      check(H5Dwrite(datasets_[c], type, h5::space({count}), selection, H5P_DEFAULT, cells));
    });
  }

  std::unique_ptr<Replacement> replacement_;
  Handle file_;
  std::vector<Handle> datasets_;
};

}  // namespace

std::unique_ptr<TableWriter> hdf5_writer(const Path& path, std::vector<OutputColumn> columns) {
  return std::make_unique<Hdf5Writer>(path, std::move(columns));
}

}  // namespace shardgp
