#include "binary/netcdf_source.hpp"

#include <algorithm>

#include "binary/hdf5_cells.hpp"
#include "binary/netcdf_classic.hpp"
#include "binary/netcdf_window.hpp"
#include "core/bytes.hpp"
#include "core/errors.hpp"

namespace shardgp {
namespace {

// The memory that the variables of a file share for reading ahead.
constexpr Index netcdf_window_bytes = Index{32} << 20;

// What HDF5 shows of a file that may be NetCDF-4.
struct Netcdf4Survey {
  bool is_netcdf = false;
  bool has_only_vectors = true;
  Names variables;
};

// Old versions of libnetcdf left no mark of their own, but they too gave every variable its
// dimensions.
Netcdf4Survey survey_netcdf4(const Path& path) try {
  const h5::Handle file = h5::open(path);
  const auto has = [](hid_t object, const char* name) { return H5Aexists(object, name) > 0; };
  Netcdf4Survey survey;
  survey.is_netcdf = has(file, "_NCProperties") || has(file, "_nc3_strict");
  bool has_dimensions = lowercase(path.extension().string()).starts_with(".nc");
  for (std::string name : h5::datasets_in(file)) {
    const h5::Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const std::size_t rank = h5::shape_of(dataset).size();
    survey.is_netcdf |= has(dataset, "_Netcdf4Dimid");
    survey.has_only_vectors &= rank <= 1;
    has_dimensions &= rank == 0 || has(dataset, "DIMENSION_LIST") ||
                      h5::attribute(dataset, "CLASS") == "DIMENSION_SCALE";
    // libnetcdf adds this prefix to a variable that shares the name of a dimension by accident.
    constexpr std::string_view prefix = "_nc4_non_coord_";
    if (const auto at = name.find(prefix); at != std::string::npos) name.erase(at, prefix.size());
    if (rank > 0 && !h5::is_bare_dimension(dataset)) survey.variables.push_back(name);
  }
  survey.is_netcdf |= has_dimensions;
  return survey;
} catch (const h5::Failure&) {
  return {};  // the reader for HDF5 reports the damage
}

// libnetcdf passes over a dataset whose type it does not know. This lists those as unreadable.
std::vector<UnreadableColumn> hidden_from_netcdf(const Netcdf4Survey& survey,
                                                 const std::vector<nc::Variable>& variables) {
  std::vector<UnreadableColumn> hidden;
  for (const std::string& path : survey.variables) {
    if (std::ranges::find(variables, path, &nc::Variable::path) != variables.end()) continue;
    hidden.push_back({path, "NetCDF does not know its type; save it as plain numbers",
                      path == survey.variables.back()});
  }
  return hidden;
}

class NetcdfSource final : public BinarySource {
 public:
  NetcdfSource(const Path& path, const ReadOptions& reading, nc::Layout layout)
      : BinarySource(path, reading), layout_(std::move(layout)) {
    describe({layout_.columns.begin(), layout_.columns.end()}, layout_.omissions);
  }

  [[nodiscard]] std::string format() const override {
    Names paths;
    for (const nc::Supplier& supplier : layout_.suppliers) paths.push_back(supplier.variable.path);
    Names sizes;
    for (const nc::Dimension& axis : layout_.axes)
      sizes.push_back(fmt::format("{} {}", axis.length, axis.name));
    const std::string grid = sizes.size() > 1 ? ", a grid of " + join(sizes, " × ") : "";
    return fmt::format("NetCDF{}, from {}", grid, some_of(paths));
  }
  [[nodiscard]] Index rows() const override { return layout_.rows; }
  void close() override {
    windows_.clear();
    file_.reset();
  }

 private:
  void open_windows() {
    const auto lock = h5::lock();
    if (!file_) file_ = std::make_unique<nc::Handle>(path());
    std::vector<nc::Window> windows;
    windows.reserve(layout_.suppliers.size());
    for (const nc::Supplier& supplier : layout_.suppliers)
      windows.emplace_back(*file_, supplier, layout_.axes.size());
    windows_ = std::move(windows);
    demanding_ = std::ranges::count_if(windows_, &nc::Window::is_demanding);
  }

  void fetch(std::size_t c, RowRange range, const Receiver& receive) override {
    if (windows_.empty()) open_windows();
    const nc::Column& column = layout_.columns[c];
    while (range.count > 0) {
      const nc::Box box = nc::leading_box(layout_.axes, range);
      if (column.supplier) {
        nc::Window& window = windows_[*column.supplier];
        const Index sharers = window.is_demanding() ? demanding_ : std::ssize(windows_);
        const auto places = window.cover(box, column.position, netcdf_window_bytes / sharers);
        receive(window.cells(), places);
      } else {
        count_along(box, column.position, receive);
      }
      range = {range.first + nc::cells_in(box), range.count - nc::cells_in(box)};
    }
  }

  // Passes each cell's position along an axis that has no coordinate.
  static void count_along(const nc::Box& box, Index axis, const Receiver& receive) {
    std::vector<Index> steps(box.size());
    steps[axis] = 1;
    const std::vector<Index> positions = nc::walk(box, box[axis].first, steps);
    const std::string_view bytes = bytes_of(positions);
    pass_evenly({{Storage::Kind::integer, sizeof(Index)}, {bytes.begin(), bytes.end()}}, 0, 1,
                std::ssize(positions), receive);
  }

  std::unique_ptr<nc::Handle> file_;
  nc::Layout layout_;
  std::vector<nc::Window> windows_;
  Index demanding_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_netcdf_table(const Path& path, const ReadOptions& reading) {
  const bool is_classic = nc::is_classic(path);
  if (!is_classic && !h5::is_hdf5(path)) return nullptr;
  if (is_classic) nc::require_whole(path);
  const auto lock = h5::lock();
  const Netcdf4Survey survey = is_classic ? Netcdf4Survey{true, false, {}} : survey_netcdf4(path);
  if (!survey.is_netcdf) return nullptr;
  const std::vector<nc::Variable> variables = nc::variables_in(nc::Handle(path));
  const std::vector<UnreadableColumn> hidden = hidden_from_netcdf(survey, variables);
  // The reader for HDF5 knows more types, such as records and booleans, but it knows no grids.
  const auto is_unreadable = [](const nc::Variable& variable) { return !variable.cause.empty(); };
  if (survey.has_only_vectors && (!hidden.empty() || std::ranges::any_of(variables, is_unreadable)))
    return nullptr;
  nc::Layout layout = nc::plan_table(path, variables, reading.datasets);
  for (UnreadableColumn column : hidden) {
    column.is_last &= reading.datasets.empty();
    layout.omissions.unreadable.push_back(std::move(column));
  }
  return std::make_unique<NetcdfSource>(path, reading, std::move(layout));
}

}  // namespace shardgp
