#include "tables/hdf5_layout.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace shardgp::h5 {
namespace {

bool is_readable(H5T_class_t kind) {
  return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || kind == H5T_STRING;
}

std::string attribute(hid_t object, const char* name) { return join(text_attribute(object, name)); }

std::string parent_of(const std::string& path) { return Path(path).parent_path(); }

// Returns whether a dataset is metadata and not a column of data: MATLAB's bookkeeping and text,
// NetCDF's dimensions without values, or pandas's index and labels.
bool is_metadata(hid_t file, hid_t dataset, const std::string& path) {
  const std::string matlab = attribute(dataset, "MATLAB_class");
  const Handle group(H5Oopen(file, ('/' + parent_of(path)).c_str(), H5P_DEFAULT));
  return path.starts_with("#") || matlab == "char" ||
         attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not") ||
         (attribute(group, "pandas_type") == "frame" && !path.ends_with("_values"));
}

Names strings_at(hid_t file, const std::string& path) {
  const Handle dataset(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
  const Handle type(H5Dget_type(dataset));
  const Shape shape = shape_of(dataset);
  if (H5Tget_class(type) != H5T_STRING || shape.size() != 1 || shape[0] > most_columns) return {};
  return read_strings(type, shape[0], [&](hid_t as, void* out) {
    return H5Dread(dataset, as, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
  });
}

class Explorer {
 public:
  Explorer(const Path& path, const Names& wanted) : path_(path), file_(open(path)) {
    if (!text_attribute(file_, "shardgp_file").empty())
      fail(Fault::data, "{} is a model or a checkpoint, not a table", path.string());
    const Names all = datasets_in(file_);
    if (wanted.empty()) {
      for (const std::string& name : all) consider(name);
    }
    for (const std::string& given : wanted) {
      const std::string start = (Path(given) / "").relative_path();
      const auto inside = [&](const std::string& name) { return (name + '/').starts_with(start); };
      if (std::ranges::none_of(all, inside)) {
        fail(Fault::options, "--datasets: {} has no {}; it has {}", path.string(), shown(given),
             some_of(all));
      }
      for (const std::string& name : all) {
        if (inside(name)) consider(name);
      }
    }
    // A NetCDF variable is a function of its coordinates, so those come first.
    if (wanted.empty()) std::ranges::stable_sort(found_, std::greater(), &Found::is_coordinate);
  }

  Layout layout() {
    const auto is_small = [](const Found& f) {
      return f.is_text || f.dataset.rows * f.dataset.width <= 1;
    };
    const auto leader = std::ranges::find_if_not(found_, is_small);
    if (found_.empty()) fail(Fault::data, "{} holds no vector or matrix", path_.string());
    const Index rows = (leader == found_.end() ? found_.front() : *leader).dataset.rows;
    for (const Found& found : found_) {
      const bool fits = found.dataset.rows == rows && !found.is_grid;
      if (!fits && !is_small(found)) refuse_shapes();
      if (fits) add(found);
    }
    if (layout_.columns.empty()) refuse_shapes();
    shorten_names();
    restore_order();
    return std::move(layout_);
  }

 private:
  struct Found {
    Dataset dataset;
    bool is_text = false;
    bool is_coordinate = false;
    bool is_grid = false;
  };

  void consider(const std::string& name) {
    const Handle handle(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
    const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(handle)));
    Shape shape = shape_of(handle);
    if (shape.empty() || !(is_readable(kind) || kind == H5T_COMPOUND) ||
        is_metadata(file_, handle, name))
      return;
    Dataset dataset;
    dataset.path = name;
    dataset.is_matrix = shape.size() > 1;
    shape.push_back(1);
    // MATLAB stores matrices transposed, so its row vectors already have the shape of a column.
    dataset.transposed = !attribute(handle, "MATLAB_class").empty() && shape[1] > 1;
    dataset.rows = static_cast<Index>(shape[dataset.transposed ? 1 : 0]);
    dataset.width = static_cast<Index>(shape[dataset.transposed ? 0 : 1]);
    constexpr double netcdf_default_fill = 9.969209968386869e36;
    dataset.fills = {number_attribute(handle, "_FillValue").value_or(netcdf_default_fill),
                     number_attribute(handle, "missing_value").value_or(NAN)};
    dataset.scale = number_attribute(handle, "scale_factor").value_or(1);
    dataset.offset = number_attribute(handle, "add_offset").value_or(0);
    found_.push_back({dataset, kind == H5T_STRING, attribute(handle, "CLASS") == "DIMENSION_SCALE",
                      shape.size() > 3});
  }

  [[noreturn]] void refuse_shapes() const {
    Names shapes;
    for (const Found& found : std::span(found_).first(std::min<std::size_t>(found_.size(), 20))) {
      shapes.push_back(fmt::format(
          "{} has {}", shown(found.dataset.path),
          found.is_grid ? "more than two dimensions" : fmt::format("{} rows", found.dataset.rows)));
    }
    fail(Fault::data,
         "in {}, {}; the datasets of a table must have the same number of rows, so choose some "
         "with --datasets",
         path_.string(), join(shapes));
  }

  void add(const Found& found) {
    const Dataset& dataset = found.dataset;
    if (std::ssize(layout_.columns) + dataset.width > most_columns) {
      fail(Fault::data,
           "with {}, {} has more than {} columns, which is the limit; is it transposed?",
           shown(dataset.path), path_.string(), most_columns);
    }
    const Handle handle(H5Dopen2(file_, dataset.path.c_str(), H5P_DEFAULT));
    const Handle type(H5Dget_type(handle));
    if (H5Tget_class(type) == H5T_COMPOUND) {
      add_members(dataset, type);
    } else {
      add_columns(dataset, handle, found.is_text);
    }
    layout_.datasets.push_back(dataset);
  }

  void add_members(const Dataset& dataset, hid_t type) {
    for (int i = 0; i < H5Tget_nmembers(type); ++i) {
      const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, i),
                                                                 H5free_memory);
      const H5T_class_t kind = H5Tget_member_class(type, i);
      if (!is_readable(kind) || dataset.width > 1) {
        fail(Fault::data,
             "in {}, the member {} of {} does not hold one number or word per row; export the "
             "table as CSV",
             path_.string(), shown(name.get()), shown(dataset.path));
      }
      layout_.columns.push_back({name.get(), dataset.path + '/' + name.get(),
                                 layout_.datasets.size(), 0, name.get(), kind == H5T_STRING});
    }
  }

  void add_columns(const Dataset& dataset, hid_t handle, bool is_text) {
    Names given = text_attribute(handle, "columns");
    if (given.size() == 1 && dataset.width > 1) given = split_list(given[0]);
    Path path = dataset.path;
    const std::string items = dataset.path.substr(0, dataset.path.rfind('_')) + "_items";
    if (dataset.path.ends_with("_values") && H5Lexists(file_, items.c_str(), H5P_DEFAULT) > 0) {
      given = strings_at(file_, items);
      order_ = strings_at(file_, path.parent_path() / "axis0");
    }
    if (path.filename() == "data" && !dataset.is_matrix &&
        path.has_parent_path()) {  // one group per column
      path = path.parent_path();
      const Handle columns(H5Oopen(file_, ('/' + parent_of(path)).c_str(), H5P_DEFAULT));
      order_ = split_list(attribute(columns, "column_order"));
    }
    for (Index c = 0; c < dataset.width; ++c) {
      const std::string number = dataset.width > 1 ? std::to_string(c + 1) : "";
      const std::string name =
          std::ssize(given) == dataset.width ? given[c] : path.filename().string() + number;
      layout_.columns.push_back(
          {name, dataset.path + number, layout_.datasets.size(), c, "", is_text});
    }
  }

  // A column's name includes its dataset's path only if another column would have the same name.
  void shorten_names() {
    std::map<std::string, int> uses;
    for (const Column& column : layout_.columns) ++uses[column.name];
    for (Column& column : layout_.columns) {
      if (uses[column.name] > 1) column.name = column.full_name;
    }
  }

  void restore_order() {
    std::ranges::stable_sort(layout_.columns, {}, [&](const Column& column) {
      return std::ranges::find(order_, column.name) - order_.begin();
    });
  }

  const Path& path_;
  Handle file_;
  std::vector<Found> found_;
  Names order_;  // the order of the columns, if the file records it
  Layout layout_;
};

}  // namespace

Layout detect_layout(const Path& path, const Names& wanted) {
  return Explorer(path, wanted).layout();
}

}  // namespace shardgp::h5
