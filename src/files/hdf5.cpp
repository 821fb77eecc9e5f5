#include "files/hdf5.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <map>

namespace shardgp::h5 {
namespace {

// libnetcdf opens files with HDF5's default properties. Its locks can be turned off only through a
// variable of the environment, which HDF5 reads once, as it starts. A user's own setting is kept.
bool start_without_locks() {
  constexpr const char* variable = "HDF5_USE_FILE_LOCKING";
  const bool is_ours = std::getenv(variable) == nullptr;
  if (is_ours) ::setenv(variable, "FALSE", 0);
  // HDF5's exit handler crashes after a failed close. It is not needed: we close every handle.
  H5dont_atexit();
  H5open();
  H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE);  // the part for files may start only when it is used
  if (is_ours) ::unsetenv(variable);
  return true;
}

// Files are replaced by renaming and never changed in place, so they need no locks, which many
// cluster file systems lack.
Handle access_properties() {
  start_library();
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  return access;
}

void collect(hid_t group, const std::string& prefix, int depth, Names& found) {
  constexpr int deepest = 16;  // links can form cycles
  for (const std::string& name : members_of(group)) {
    H5L_info_t link{};
    check(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
    if (link.type != H5L_TYPE_HARD) continue;
    const Handle member(H5Oopen(group, name.c_str(), H5P_DEFAULT));
    const H5I_type_t kind = H5Iget_type(member);
    if (kind == H5I_DATASET) found.push_back(prefix + name);
    if (kind == H5I_GROUP && depth < deepest)
      collect(member, prefix + name + '/', depth + 1, found);
  }
}

}  // namespace

Failure::Failure() : cause(errno) {}

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

void start_library() {
  static const bool once = start_without_locks();
  std::ignore = once;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

bool is_hdf5(const Path& path) {
  const File file = File::for_reading(path);
  std::string signature(8, ' ');
  for (Index at = 0; file.read_at(at, signature) == 8; at = std::max<Index>(512, 2 * at)) {
    if (signature == "\x89HDF\r\n\x1A\n") return true;
  }
  return false;
}

Handle open(const Path& path) {
  // This comes first, since the macro H5F_ACC_RDONLY would start HDF5 without our settings.
  const Handle access = access_properties();
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

Handle create(const Path& path) {
  const Handle access = access_properties();
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  check(H5Pset_obj_track_times(creation, false));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

Handle space(const Shape& shape) {
  return Handle(shape.empty()
                    ? H5Screate(H5S_SCALAR)
                    : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Shape shape_of(hid_t dataset) {
  const Handle extent(H5Dget_space(dataset));
  Shape shape(check(H5Sget_simple_extent_ndims(extent)));
  check(H5Sget_simple_extent_dims(extent, shape.data(), nullptr));
  return shape;
}

Handle dataset_properties(const Shape& chunk) {
  Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(properties, false));
  if (!chunk.empty()) {
    check(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
    check(H5Pset_fletcher32(properties));
  }
  return properties;
}

Handle string_type(std::size_t size) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, std::max<std::size_t>(size, 1)));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  if (size != H5T_VARIABLE) check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

Names members_of(hid_t group) {
  unsigned order = 0;
  check(H5Pget_link_creation_order(Handle(H5Gget_create_plist(group)), &order));
  const H5_index_t index = order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
  Names members;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<Names*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(group, index, H5_ITER_INC, nullptr, add, &members));
  return members;
}

Names datasets_in(hid_t file) {
  Names found;
  collect(Handle(H5Gopen2(file, "/", H5P_DEFAULT)), "", 0, found);
  return found;
}

Names read_strings(hid_t type, std::size_t count, const std::function<herr_t(hid_t, void*)>& read) {
  Names result;
  if (count == 0) return result;
  if (check(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    check(read(type, pointers.data()));
    for (char* text : pointers) {
      result.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return result;
  }
  const std::size_t size = H5Tget_size(type);
  std::string block(count * size, '\0');
  check(read(type, block.data()));
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view text = std::string_view(block).substr(i * size, size);
    result.emplace_back(text.substr(0, text.find('\0')));
  }
  return result;
}

void write_attribute(hid_t object, const char* name, const std::string& text) {
  const Handle type = string_type(text.size());
  Handle attribute(H5Acreate2(object, name, type, space({}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, text.c_str()));
  attribute.close();
}

Names text_attribute(hid_t object, const char* name) {
  if (check(H5Aexists(object, name)) == 0) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING) return {};
  const auto count = check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))));
  return read_strings(type, count,
                      [&](hid_t as, void* out) { return H5Aread(attribute, as, out); });
}

std::string missing_filter(H5Z_filter_t filter) {
  if (filter < 0 || H5Zfilter_avail(filter) > 0) return "";
  const std::map<H5Z_filter_t, std::string> names = {
      {H5Z_FILTER_SZIP, "SZIP"}, {305, "LZO"},     {307, "bzip2"},        {32000, "LZF"},
      {32001, "Blosc"},          {32004, "LZ4"},   {32008, "Bitshuffle"}, {32013, "ZFP"},
      {32015, "Zstandard"},      {32026, "Blosc2"}};
  return fmt::format(
      "it is compressed with {}, which this HDF5 library lacks; save it with gzip, or set "
      "HDF5_PLUGIN_PATH to a folder with that filter's plugin",
      names.contains(filter) ? names.at(filter) : fmt::format("filter {}", filter));
}

std::string library_version() {
  return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

}  // namespace shardgp::h5
