#include "binary/hdf5_links.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "core/bytes.hpp"
#include "core/errors.hpp"

namespace shardgp::h5 {
namespace {

// Returns the text from a function that HDF5 has called twice, first to learn the length.
std::string fetched_text(const auto& get) {
  std::string text(check(get(nullptr, 0)), '\0');
  check(get(text.data(), text.size() + 1));
  return text;
}

Path file_of(hid_t object) {
  return fetched_text([&](char* out, std::size_t size) { return H5Fget_name(object, out, size); });
}

std::string identity_of(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info{};
  check(H5Oget_info3(object, &info, H5O_INFO_BASIC));
  const std::array place = {info.token};
#else
  H5O_info_t info{};
  check(H5Oget_info2(object, &info, H5O_INFO_BASIC));
  const std::array place = {info.addr};
#endif
  return file_of(object).string() + std::string(bytes_of(place));
}

std::string broken_link_cause(hid_t group, const std::string& name, const H5L_info_t& link) {
  std::string value(link.u.val_size + 1, '\0');
  check(H5Lget_val(group, name.c_str(), value.data(), value.size(), H5P_DEFAULT));
  const char* file = nullptr;
  const char* target = value.c_str();
  if (link.type == H5L_TYPE_EXTERNAL)
    check(H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &target));
  return fmt::format("it is a link to {}{}, which cannot be found", shown(target),
                     file != nullptr ? " in the file " + shown(file) : "");
}

class LinkWalker {
 public:
  std::vector<Entry> walk(hid_t file) {
    visit(Handle(H5Gopen2(file, "/", H5P_DEFAULT)), "", false);
    return std::move(entries_);
  }

 private:
  // Links can form cycles, so no group is entered from within itself, or twice through links.
  void visit(hid_t group, const std::string& prefix, bool is_linked) {
    constexpr std::size_t deepest = 64;
    const std::string identity = identity_of(group);
    if (above_.size() > deepest || std::ranges::count(above_, identity) > 0) return;
    if (is_linked && !linked_.insert(identity).second) return;
    above_.push_back(identity);
    for (const std::string& name : members_of(group)) {
      H5L_info_t link{};
      check(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
      const bool is_link = link.type != H5L_TYPE_HARD;
      const hid_t id = H5Oopen(group, name.c_str(), H5P_DEFAULT);
      if (id < 0 && is_link) {
        entries_.push_back({prefix + name, true, "", broken_link_cause(group, name, link)});
        continue;
      }
      const Handle member(id);
      const H5I_type_t kind = H5Iget_type(member);
      if (kind == H5I_DATASET)
        entries_.push_back({prefix + name, is_linked || is_link, identity_of(member), ""});
      if (kind == H5I_GROUP) visit(member, prefix + name + '/', is_linked || is_link);
    }
    above_.pop_back();
  }

  std::vector<Entry> entries_;
  Names above_;
  std::set<std::string> linked_;
};

// Returns the places in which HDF5 looks for a source file, in its order.
std::vector<Path> virtual_source_paths(const Path& holder, const Path& name) {
  if (name == ".") return {holder};
  std::vector<Path> paths;
  if (name.is_absolute()) paths.push_back(name);
  const Path relative = name.is_absolute() ? name.filename() : name;
  const Path folder = std::filesystem::absolute(holder).parent_path();
  const char* prefixes = std::getenv("HDF5_VDS_PREFIX");
  std::istringstream list(prefixes != nullptr ? prefixes : "");
  for (std::string prefix; std::getline(list, prefix, ':');) {
    constexpr std::string_view origin = "${ORIGIN}";
    if (prefix.starts_with(origin)) prefix.replace(0, origin.size(), folder.string());
    paths.push_back(prefix / relative);
  }
  std::error_code ignored;
  paths.insert(paths.end(), {folder / relative, relative,
                             std::filesystem::canonical(holder, ignored).parent_path() / relative});
  return paths;
}

std::string gap_in_virtual(hid_t dataset, int depth);

std::string gap_in_source(const Path& holder, const std::string& file, const std::string& name,
                          int depth) {
  const std::vector<Path> paths = virtual_source_paths(holder, file);
  const auto found = std::ranges::find_if(paths, is_there);
  try {
    if (found != paths.end())
      return gap_in_virtual(Handle(H5Dopen2(open(*found), name.c_str(), H5P_DEFAULT)), depth + 1);
  } catch (const Failure&) {
    return fmt::format("it is a virtual dataset, and its source {} cannot be opened in {}",
                       shown(name), shown(file));
  }
  return fmt::format(
      "it is a virtual dataset, and its source file {} is absent; put that file beside this one",
      shown(file));
}

std::string gap_in_virtual(hid_t dataset, int depth) {
  constexpr int deepest = 8;
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) != H5D_VIRTUAL) return "";
  if (depth > deepest) return "it is a virtual dataset whose sources lead in a circle";
  std::size_t count = 0;
  check(H5Pget_virtual_count(creation, &count));
  hssize_t unmapped = H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)));
  for (std::size_t i = 0; i < count; ++i) {
    const std::string file = fetched_text([&](char* out, std::size_t size) {
      return H5Pget_virtual_filename(creation, i, out, size);
    });
    const std::string name = fetched_text([&](char* out, std::size_t size) {
      return H5Pget_virtual_dsetname(creation, i, out, size);
    });
    // An unlimited mapping has no count, and ends where its sources do.
    const hssize_t mapped = H5Sget_select_npoints(Handle(H5Pget_virtual_vspace(creation, i)));
    unmapped = mapped < 0 ? 0 : unmapped - mapped;
    if ((file + name).find('%') != std::string::npos) continue;  // a pattern of names
    std::string gap = gap_in_source(file_of(dataset), file, name, depth);
    if (!gap.empty()) return gap;
  }
  H5D_fill_value_t fill = H5D_FILL_VALUE_DEFAULT;
  check(H5Pfill_value_defined(creation, &fill));
  if (unmapped <= 0 || fill == H5D_FILL_VALUE_USER_DEFINED) return "";
  return "it is a virtual dataset, and some of its cells have no source; give it NaN as its fill "
         "value";
}

}  // namespace

std::vector<Entry> entries_in(hid_t file) { return LinkWalker().walk(file); }

std::string gap_in_virtual(hid_t dataset) { return gap_in_virtual(dataset, 0); }

}  // namespace shardgp::h5
