#include "archives/archive.hpp"

#include <algorithm>
#include <set>

#include "core/bytes.hpp"
#include "core/version.hpp"
#include "files/hdf5.hpp"
#include "files/replacement.hpp"

namespace shardgp {
namespace {

using h5::check;
using h5::Handle;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr const char* rows_name = "training_rows";

std::string checksum_of(const StateDict& entries) {
  return fmt::format("{:016x}", entries.checksum());
}

h5::Shape shape_of(const auto& matrix) {
  return {static_cast<hsize_t>(matrix.rows()), static_cast<hsize_t>(matrix.cols())};
}

Handle select_block(hid_t dataset, RowRange rows, RowRange cols) {
  Handle space(H5Dget_space(dataset));
  const h5::Shape start = {static_cast<hsize_t>(rows.first), static_cast<hsize_t>(cols.first)};
  const h5::Shape count = {static_cast<hsize_t>(rows.count), static_cast<hsize_t>(cols.count)};
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return space;
}

// A matrix is written one HDF5 chunk at a time, so it is never copied whole. Chunks of zeros above
// the diagonal of a square matrix are left out of the file, and HDF5 reads them as zeros.
void write_matrix(hid_t file, const std::string& name, const Matrix& matrix) {
  constexpr Index longest_side = 128;
  const auto even_part = [](Index size, Index most) {
    const Index parts = (size + most - 1) / most;
    return (size + parts - 1) / parts;
  };
  const bool is_square = matrix.rows() == matrix.cols();
  const Index width = even_part(matrix.cols(), longest_side);
  const Index height =
      is_square ? width : even_part(matrix.rows(), longest_side * longest_side / width);
  RowMajor chunk(height, width);
  Handle dataset(H5Dcreate2(file, name.c_str(), H5T_NATIVE_DOUBLE, h5::space(shape_of(matrix)),
                            H5P_DEFAULT, h5::dataset_properties(shape_of(chunk)), H5P_DEFAULT));
  for (Index i = 0; i < matrix.rows(); i += height) {
    for (Index j = 0; j < matrix.cols(); j += width) {
      chunk = matrix.block(i, j, std::min(height, matrix.rows() - i),
                           std::min(width, matrix.cols() - j));
      if (is_square && j > i && bytes_of(chunk).find_first_not_of('\0') == std::string_view::npos)
        continue;
      check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, h5::space(shape_of(chunk)),
                     select_block(dataset, {i, chunk.rows()}, {j, chunk.cols()}), H5P_DEFAULT,
                     chunk.data()));
    }
  }
  dataset.close();
}

// Strings are written with a fixed length, because HDF5 keeps no checksum of variable-length
// strings and can crash on them.
struct DatasetWriter {
  hid_t file;
  const std::string& name;

  void put(hid_t type, const h5::Shape& shape, const void* data) const {
    const bool empty = std::ranges::count(shape, 0) > 0;
    Handle dataset(H5Dcreate2(file, name.c_str(), type, h5::space(shape), H5P_DEFAULT,
                              h5::dataset_properties(empty ? h5::Shape{} : shape), H5P_DEFAULT));
    if (!empty) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    dataset.close();
  }
  void operator()(const Index& value) const { put(H5T_NATIVE_INT64, {}, &value); }
  void operator()(const double& value) const { put(H5T_NATIVE_DOUBLE, {}, &value); }
  void operator()(const std::string& text) const {
    put(h5::string_type(text.size()), {}, text.c_str());
  }
  void operator()(const Names& names) const {
    std::size_t longest = 1;
    for (const std::string& text : names) longest = std::max(longest, text.size());
    std::string padded;
    for (const std::string& text : names) padded.append(text).append(longest - text.size(), '\0');
    put(h5::string_type(longest), {names.size()}, padded.data());
  }
  void operator()(const Vector& vector) const {
    put(H5T_NATIVE_DOUBLE, {static_cast<hsize_t>(vector.size())}, vector.data());
  }
  void operator()(const SharedMatrix& matrix) const {
    if (matrix->size() == 0) return put(H5T_NATIVE_DOUBLE, shape_of(*matrix), nullptr);
    write_matrix(file, name, *matrix);
  }
};

void write_entries(hid_t file, const StateDict& entries) {
  const Handle untimed(H5Pcreate(H5P_GROUP_CREATE));
  check(H5Pset_obj_track_times(untimed, false));
  std::set<std::string> groups;
  for (const auto& [name, value] : entries.values()) {
    for (auto end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      const auto [group, is_new] = groups.insert(name.substr(0, end));
      if (is_new)
        Handle(H5Gcreate2(file, group->c_str(), H5P_DEFAULT, untimed, H5P_DEFAULT)).close();
    }
    std::visit(DatasetWriter{file, name}, *value);
  }
}

void write_rows(hid_t file, const LargeTable& table) {
  const h5::Shape shape = {static_cast<hsize_t>(table.rows), static_cast<hsize_t>(table.width)};
  Handle dataset(H5Dcreate2(file, rows_name, H5T_NATIVE_DOUBLE, h5::space(shape), H5P_DEFAULT,
                            h5::dataset_properties({}), H5P_DEFAULT));
  for (Index first = 0; first < table.rows; first += table.piece_rows()) {
    const RowRange rows{first, std::min(table.piece_rows(), table.rows - first)};
    const Matrix piece = table.read(rows);
    check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, h5::space({static_cast<hsize_t>(piece.size())}),
                   select_block(dataset, rows, {0, table.width}), H5P_DEFAULT, piece.data()));
  }
  dataset.close();
}

// The dataset stays open, so the rows are still those of this file if another one replaces it.
std::shared_ptr<const LargeTable> open_rows(hid_t file, const Path& path, Index file_size) {
  const auto dataset = std::make_shared<const Handle>(H5Dopen2(file, rows_name, H5P_DEFAULT));
  const h5::Shape shape = h5::shape_of(*dataset);
  if (shape.size() != 2 || shape[1] == 0 || shape[0] > file_size / sizeof(double) / shape[1])
    throw h5::Failure();
  const auto width = static_cast<Index>(shape[1]);
  const auto read = [dataset, width, path](RowRange rows) {
    const auto lock = h5::lock();
    Matrix piece(width, rows.count);
    if (H5Dread(*dataset, H5T_NATIVE_DOUBLE, h5::space({static_cast<hsize_t>(piece.size())}),
                select_block(*dataset, rows, {0, width}), H5P_DEFAULT, piece.data()) < 0)
      throw Damaged(path.string() + " is damaged (HDF5 cannot read its training rows)");
    return piece;
  };
  return std::make_shared<const LargeTable>(LargeTable{static_cast<Index>(shape[0]), width, read});
}

StateDict::Value read_value(hid_t dataset, Index file_size) {
  const Handle type(H5Dget_type(dataset));
  const h5::Shape shape = h5::shape_of(dataset);
  double cells = 1;
  for (const hsize_t extent : shape) cells *= static_cast<double>(extent);
  const double bytes = cells * static_cast<double>(H5Tget_size(type));
  // Up to half of a matrix may have been left out.
  if (shape.size() > 2 || bytes > 2 * static_cast<double>(file_size)) throw h5::Failure();
  const auto read = [&](hid_t as, void* out) {
    return cells == 0 ? 0 : check(H5Dread(dataset, as, H5S_ALL, H5S_ALL, H5P_DEFAULT, out));
  };
  if (H5Tget_class(type) == H5T_STRING) {
    Names texts = h5::read_strings(type, static_cast<std::size_t>(cells), read);
    if (shape.empty()) return texts[0];
    return texts;
  }
  if (shape.empty() && H5Tget_class(type) == H5T_INTEGER) {
    Index value = 0;
    read(H5T_NATIVE_INT64, &value);
    return value;
  }
  if (shape.size() < 2) {
    Vector values(static_cast<Index>(cells));
    read(H5T_NATIVE_DOUBLE, values.data());
    if (shape.empty()) return values[0];
    return values;
  }
  Matrix values(shape[1], shape[0]);  // The file holds it row by row.
  read(H5T_NATIVE_DOUBLE, values.data());
  values.transposeInPlace();
  return SharedMatrix(std::move(values));
}

}  // namespace

void write_archive(const Path& path, const std::string& kind, const StateDict& entries,
                   const Path& keep_as, const Format& format) {
  const auto lock = h5::lock();
  Replacement replacement(path);
  try {
    Handle file = h5::create(replacement.draft());
    h5::write_attribute(file, "shardgp_file", kind);
    h5::write_attribute(file, "format_version", std::to_string(format.version()));
    h5::write_attribute(file, "written_by", version());
    h5::write_attribute(file, "checksum", checksum_of(entries));
    write_entries(file, entries);
    if (entries.training_rows) write_rows(file, *entries.training_rows);
    file.close();
  } catch (const h5::Failure& failure) {
    errno = failure.cause;
    fail_to_write(path);
  }
  replacement.commit(keep_as);
}

bool is_archive(const Path& path) {
  const auto lock = h5::lock();
  try {
    return h5::is_hdf5(path) && !h5::text_attribute(h5::open(path), "shardgp_file").empty();
  } catch (const h5::Failure&) {
    return true;
  }
}

std::optional<StateDict> peek_archive(const Path& path, const Names& names) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  const auto file_size = static_cast<Index>(std::filesystem::file_size(path, error));
  const auto lock = h5::lock();
  try {
    const Handle file = h5::open(path);
    if (h5::text_attribute(file, "shardgp_file").empty()) return std::nullopt;
    StateDict found;
    for (const std::string& name : names) {
      const hid_t dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
      if (dataset >= 0) found.set(name, read_value(Handle(dataset), file_size));
    }
    return found;
  } catch (const h5::Failure&) {
    return std::nullopt;
  }
}

Archive read_archive(const Path& path, const Format& format) {
  const auto lock = h5::lock();
  const Index file_size = File::for_reading(path).size();
  const auto damaged = [&](const char* cause) {
    return Damaged(fmt::format("{} is damaged, or is not a ShardGP model or checkpoint ({})",
                               path.string(), cause));
  };
  try {
    const Handle file = h5::open(path);
    const auto attribute = [&](const char* name) { return join(h5::text_attribute(file, name)); };
    Archive archive{attribute("shardgp_file"), {}};
    const auto found_version = parse_integer(attribute("format_version"));
    if (archive.kind.empty() || found_version.value_or(0) < 1)
      throw damaged("it has no format version");
    if (*found_version > format.version()) {
      fail(Fault::data, "{} has format version {}, and ShardGP {} reads up to {}; upgrade ShardGP",
           path.string(), *found_version, version(), format.version());
    }
    for (const std::string& name : h5::datasets_in(file)) {
      if (name == rows_name) {
        archive.entries.training_rows = open_rows(file, path, file_size);
        continue;
      }
      archive.entries.set(name,
                          read_value(Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), file_size));
    }
    if (checksum_of(archive.entries) != attribute("checksum"))
      throw damaged("its checksum is wrong");
    archive.version = static_cast<int>(*found_version);
    format.upgrade(archive.entries, archive.version);
    return archive;
  } catch (const h5::Failure&) {
    throw damaged("HDF5 cannot read it");
  }
}

std::string hdf5_version() { return h5::library_version(); }

}  // namespace shardgp
