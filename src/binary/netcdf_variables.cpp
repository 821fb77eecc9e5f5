#include "binary/netcdf_variables.hpp"

#include <netcdf.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

namespace shardgp::nc {
namespace {

struct NumberType {
  nc_type type;
  Storage storage;
};

constexpr auto number_types = std::to_array<NumberType>({
    {NC_BYTE, {Storage::Kind::integer, 1}},
    {NC_SHORT, {Storage::Kind::integer, 2}},
    {NC_INT, {Storage::Kind::integer, 4}},
    {NC_INT64, {Storage::Kind::integer, 8}},
    {NC_UBYTE, {Storage::Kind::unsigned_integer, 1}},
    {NC_USHORT, {Storage::Kind::unsigned_integer, 2}},
    {NC_UINT, {Storage::Kind::unsigned_integer, 4}},
    {NC_UINT64, {Storage::Kind::unsigned_integer, 8}},
    {NC_FLOAT, {Storage::Kind::real, 4}},
    {NC_DOUBLE, {Storage::Kind::real, 8}},
});

using NameBuffer = std::array<char, NC_MAX_NAME + 1>;

// Reads the description of one variable.
struct VariableReader {
  const Handle& file;
  int group;
  int id;

  // An enumeration is read as the integers on which it is based.
  [[nodiscard]] nc_type plain(nc_type type) const {
    if (type <= NC_MAX_ATOMIC_TYPE) return type;
    nc_type base = NC_NAT;
    int kind = 0;
    file.check(nc_inq_user_type(group, type, nullptr, nullptr, &base, nullptr, &kind));
    return kind == NC_ENUM ? base : NC_NAT;
  }

  [[nodiscard]] Names texts(const char* name) const {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    if (nc_inq_att(group, id, name, &type, &length) != NC_NOERR || length == 0) return {};
    if (type == NC_CHAR) {
      std::string text(length, '\0');
      file.check(nc_get_att_text(group, id, name, text.data()));
      return {text.substr(0, text.find('\0'))};
    }
    if (type != NC_STRING) return {};
    std::vector<char*> pointers(length);
    file.check(nc_get_att_string(group, id, name, pointers.data()));
    Names all;
    for (const char* text : pointers) all.emplace_back(text != nullptr ? text : "");
    nc_free_string(length, pointers.data());
    return all;
  }

  [[nodiscard]] std::vector<Stored> numbers(const char* name) const {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    if (nc_inq_att(group, id, name, &type, &length) != NC_NOERR || length == 0) return {};
    const auto* found = std::ranges::find(number_types, plain(type), &NumberType::type);
    if (found == number_types.end()) return {};
    StoredCells cells{found->storage, std::vector<char>(length * found->storage.bytes)};
    file.check(nc_get_att(group, id, name, cells.bytes.data()));
    return cells.numbers();
  }

  [[nodiscard]] Dimensions dimensions() const {
    int rank = 0;
    file.check(nc_inq_varndims(group, id, &rank));
    std::vector<int> ids(rank);
    file.check(nc_inq_vardimid(group, id, ids.data()));
    Dimensions all;
    for (const int dimension : ids) all.push_back({dimension, "", 0});
    return all;
  }

  [[nodiscard]] Variable read(const std::string& prefix) const {
    NameBuffer name{};
    nc_type type = NC_NAT;
    file.check(nc_inq_var(group, id, name.data(), &type, nullptr, nullptr, nullptr));
    Variable variable;
    variable.path = prefix + name.data();
    variable.id = id;
    variable.dimensions = dimensions();
    variable.column_names = texts("columns");
    const Attributes attributes{[this](const char* key) { return numbers(key); },
                                [this](const char* key) { return join(texts(key)); }};
    const auto* number = std::ranges::find(number_types, plain(type), &NumberType::type);
    if (number != number_types.end()) {
      variable.coding =
          cf_coding(number->storage, attributes, netcdf_default_fill(number->storage));
    } else if (type == NC_CHAR || type == NC_STRING) {
      variable.coding = cf_coding({Storage::Kind::text}, attributes, {});
      variable.characters = type == NC_CHAR ? 1 : 0;
    } else {
      variable.cause = "each of its cells holds a list or a record; save plain variables";
    }
    return variable;
  }
};

class VariableLister {
 public:
  explicit VariableLister(const Handle& file) : file_(file) {}

  std::vector<Variable> list() {
    add_group(file_.id(), "");
    for (Variable& variable : variables_) {
      variable.is_auxiliary = auxiliaries_.contains(variable.name());
      variable.is_bounds = bounds_.contains(variable.name());
      // The last dimension of characters runs along a text, unless other variables share it.
      if (variable.characters == 0 || variable.dimensions.empty() ||
          cell_dimensions_.contains(variable.dimensions.back().id))
        continue;
      variable.characters = std::max<Index>(variable.dimensions.back().length, 1);
      variable.dimensions.pop_back();
    }
    return std::move(variables_);
  }

 private:
  void add_group(int group, const std::string& prefix) {
    int count = 0;
    file_.check(nc_inq_nvars(group, &count));
    for (int id = 0; id < count; ++id) add_variable({file_, group, id}, prefix);
    file_.check(nc_inq_grps(group, &count, nullptr));
    std::vector<int> groups(count);
    file_.check(nc_inq_grps(group, nullptr, groups.data()));
    for (const int inner : groups) {
      NameBuffer name{};
      file_.check(nc_inq_grpname(inner, name.data()));
      add_group(inner, prefix + name.data() + '/');
    }
  }

  void add_variable(const VariableReader& reader, const std::string& prefix) {
    Variable& variable = variables_.emplace_back(reader.read(prefix));
    for (Dimension& dimension : variable.dimensions) {
      dimension = look_up(reader.group, dimension.id);
      if (variable.characters == 0) cell_dimensions_.insert(dimension.id);
    }
    const auto note = [&](const char* attribute, std::set<std::string>& names) {
      std::istringstream words(join(reader.texts(attribute), " "));
      for (std::string word; words >> word;) names.insert(Path(word).filename());
    };
    note("coordinates", auxiliaries_);
    note("bounds", bounds_);
    note("climatology", bounds_);
  }

  // Each dimension is looked up once, since the length of an unlimited one is slow to find.
  const Dimension& look_up(int group, int id) {
    if (!dimensions_.contains(id)) {
      NameBuffer name{};
      std::size_t length = 0;
      file_.check(nc_inq_dim(group, id, name.data(), &length));
      dimensions_[id] = {id, name.data(), static_cast<Index>(length)};
    }
    return dimensions_[id];
  }

  const Handle& file_;
  std::vector<Variable> variables_;
  std::map<int, Dimension> dimensions_;
  std::set<int> cell_dimensions_;
  std::set<std::string> auxiliaries_;
  std::set<std::string> bounds_;
};

}  // namespace

std::vector<Variable> variables_in(const Handle& file) { return VariableLister(file).list(); }

int group_of(const Handle& file, const Variable& variable) {
  int group = file.id();
  for (const Path& name : Path(variable.path).parent_path())
    file.check(nc_inq_ncid(group, name.c_str(), &group));
  return group;
}

}  // namespace shardgp::nc
