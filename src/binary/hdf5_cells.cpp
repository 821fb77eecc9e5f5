#include "binary/hdf5_cells.hpp"

#include <fmt/format.h>

#include <numeric>

namespace shardgp::h5 {
namespace {

std::optional<Storage> storage_of_type(hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_ENUM:
      return storage_of_type(Handle(H5Tget_super(type)));
    case H5T_INTEGER:
      if (H5Tget_sign(type) == H5T_SGN_2) return Storage{Storage::Kind::integer, bytes};
      return Storage{Storage::Kind::unsigned_integer, bytes};
    case H5T_BITFIELD:  // PyTables stores booleans in this way
      return Storage{Storage::Kind::unsigned_integer, bytes};
    case H5T_FLOAT:
      return Storage{Storage::Kind::real, bytes};
    case H5T_STRING:
      return Storage{Storage::Kind::text, bytes};
    default:
      return std::nullopt;
  }
}

// Reads `count` numbers, which HDF5 widens to 64 bits, by calling `read(memory type, buffer)`.
StoredCells read_widened(hid_t type, Storage storage, std::size_t count,
                         const std::function<herr_t(hid_t, void*)>& read) {
  StoredCells cells{{storage.kind, 8}, std::vector<char>(8 * count)};
  hid_t wide = storage.kind == Storage::Kind::real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_UINT64;
  if (storage.kind == Storage::Kind::integer) wide = H5T_NATIVE_INT64;
  if (H5Tget_class(type) == H5T_BITFIELD) wide = H5T_NATIVE_B64;
  if (count > 0) check(read(wide, cells.bytes.data()));
  return cells;
}

std::vector<Stored> numbers_attribute(hid_t object, const char* name) {
  if (check(H5Aexists(object, name)) == 0) return {};
  const Handle handle(H5Aopen(object, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(handle));
  const auto storage = storage_of_type(type);
  if (!storage || storage->is_text()) return {};
  const auto count = check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(handle))));
  const auto read = [&](hid_t as, void* out) { return H5Aread(handle, as, out); };
  return read_widened(type, *storage, count, read).numbers();
}

}  // namespace

CellType::CellType(hid_t dataset, std::string member_name)
    : member(std::move(member_name)), element(H5Dget_type(dataset)) {
  if (!member.empty())
    element =
        Handle(H5Tget_member_type(element, check(H5Tget_member_index(element, member.c_str()))));
  if (H5Tget_class(element) == H5T_ARRAY) {
    array.resize(check(H5Tget_array_ndims(element)));
    check(H5Tget_array_dims2(element, array.data()));
    element = Handle(H5Tget_super(element));
  }
  if (array.size() <= 1) storage = storage_of_type(element);
}

Index CellType::count() const { return array.empty() ? 1 : static_cast<Index>(array[0]); }

StoredCells read_cells(hid_t dataset, const CellType& type, hid_t selection, const Shape& extent) {
  const auto read = [&](hid_t as, void* out) {
    Handle array;
    if (!type.array.empty()) as = array = Handle(H5Tarray_create2(as, 1, type.array.data()));
    Handle record;
    if (!type.member.empty()) {
      record = Handle(H5Tcreate(H5T_COMPOUND, H5Tget_size(as)));
      check(H5Tinsert(record, type.member.c_str(), 0, as));
      as = record;
    }
    return H5Dread(dataset, as, space(extent), selection, H5P_DEFAULT, out);
  };
  const hsize_t count =
      type.count() * std::accumulate(extent.begin(), extent.end(), hsize_t{1}, std::multiplies());
  if (type.storage->is_text()) return {*type.storage, {}, read_strings(type.element, count, read)};
  return read_widened(type.element, *type.storage, count, read);
}

Names read_names(hid_t file, const std::string& path, const std::string& member) {
  constexpr hsize_t longest = 1 << 20;
  const hid_t id = H5Dopen2(file, path.c_str(), H5P_DEFAULT);
  if (id < 0) return {};
  const Handle dataset(id);
  const CellType type(dataset, member);
  const Shape shape = shape_of(dataset);
  if (!type.storage || shape.size() != 1 || shape[0] > longest) return {};
  StoredCells cells = read_cells(dataset, type, H5S_ALL, shape);
  for (const Stored number : cells.numbers())
    cells.texts.push_back(fmt::format("{}", static_cast<double>(number)));
  return std::move(cells.texts);
}

std::string attribute(hid_t object, const std::string& name) {
  return join(text_attribute(object, name.c_str()));
}

bool is_bare_dimension(hid_t dataset) {
  return attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not");
}

Attributes attributes_of(hid_t object) {
  return {[object](const char* name) { return numbers_attribute(object, name); },
          [object](const char* name) { return attribute(object, name); }};
}

}  // namespace shardgp::h5
