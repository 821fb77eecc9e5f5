#include <netcdf.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "core/version.hpp"
#include "files/hdf5.hpp"
#include "files/netcdf_file.hpp"
#include "files/replacement.hpp"
#include "writers/column_writer.hpp"

namespace shardgp {
namespace {

// A NetCDF name starts with a letter, a digit or an underscore, does not end in a space, and has no
// slashes or control characters.
std::string netcdf_name(std::string name) {
  while (name.size() > NC_MAX_NAME / 2 || !is_utf8(name)) name.pop_back();
  std::ranges::replace_if(
      name, [](unsigned char c) { return c == '/' || c < ' ' || c == 0x7F; }, '_');
  const auto first = static_cast<unsigned char>(name.empty() ? ' ' : name[0]);
  if (first < 0x80 && first != '_' && std::isalnum(first) == 0) name.insert(0, 1, '_');
  if (name.ends_with(' ')) name.back() = '_';
  return name;
}

// Writes a NetCDF-4 file in which each column is a variable. It lies along the axes of a grid, as
// the CF conventions describe, or else along one unlimited dimension.
class NetcdfWriter final : public ColumnWriter {
 public:
  NetcdfWriter(const Path& path, std::vector<OutputColumn> columns, std::vector<GridAxis> axes)
      : ColumnWriter(path, std::move(columns)), axes_(std::move(axes)) {}

  void open() override {
    replacement_ = std::make_unique<Replacement>(path());
    std::ignore = replacement_->open();  // if this fails, its error names the cause
    file_ = std::make_unique<nc::Handle>(path(), replacement_->draft());
  }

  void commit() override {
    const auto lock = h5::lock();
    if (variables_.empty()) define_variables(1);
    file_->close();
    replacement_->commit();
  }

 private:
  std::string unused(const std::string& wanted) {
    std::string name = netcdf_name(wanted);
    while (!used_.insert(name).second) name += '_';
    return name;
  }

  void describe(int variable, const char* attribute, const std::string& text) const {
    if (!text.empty())
      file_->check(nc_put_att_text(file_->id(), variable, attribute, text.size(), text.data()));
  }

  // Defines the coordinates, and returns the dimensions with the slowest first. An input that is
  // held fixed becomes a scalar coordinate, and is added to `scalars`.
  std::vector<int> define_grid(Names& scalars) {
    const int id = file_->id();
    describe(NC_GLOBAL, "Conventions", "CF-1.8");
    describe(NC_GLOBAL, "source", fmt::format("ShardGP {}", version()));
    std::vector<int> dimensions;
    for (const GridAxis& axis : axes_) {
      const std::string name = unused(axis.name);
      const int rank = axis.values.size() > 1 ? 1 : 0;
      if (rank == 1) {
        lengths_.insert(lengths_.begin(), axis.values.size());
        dimensions.insert(dimensions.begin(), 0);
        file_->check(nc_def_dim(id, name.c_str(), lengths_[0], dimensions.data()));
      } else {
        scalars.push_back(name);
      }
      int variable = 0;
      const char* level = axis.level.c_str();
      const nc_type type = axis.level.empty() ? NC_DOUBLE : NC_STRING;
      file_->check(nc_def_var(id, name.c_str(), type, rank, dimensions.data(), &variable));
      describe(variable, "long_name", axis.name);
      describe(variable, "units", axis.units);
      if (axis.units.starts_with("days")) describe(variable, "calendar", "proleptic_gregorian");
      file_->check(type == NC_STRING ? nc_put_var_string(id, variable, &level)
                                     : nc_put_var_double(id, variable, axis.values.data()));
    }
    return dimensions;
  }

  void define_variables(std::size_t chunk) {
    const int id = file_->id();
    Names scalars;
    std::vector<int> dimensions = axes_.empty() ? std::vector{0} : define_grid(scalars);
    Names names;
    for (const OutputColumn& column : columns()) names.push_back(unused(column.name));
    if (axes_.empty())
      file_->check(nc_def_dim(id, unused("row").c_str(), NC_UNLIMITED, dimensions.data()));
    for (std::size_t c = 0; c < names.size(); ++c) {
      const auto& [name, words] = columns()[c];
      int& variable = variables_.emplace_back();
      const nc_type type = words != nullptr ? NC_STRING : NC_DOUBLE;
      file_->check(nc_def_var(id, names[c].c_str(), type, static_cast<int>(dimensions.size()),
                              dimensions.data(), &variable));
      if (axes_.empty()) {
        file_->check(nc_def_var_chunking(id, variable, NC_CHUNKED, &chunk));
        file_->check(nc_set_var_chunk_cache(id, variable, 2 * chunk * sizeof(double), 7, 1));
      } else {
        describe(variable, "long_name", name);
        describe(variable, "coordinates", join(scalars, " "));
      }
      const double fill = NAN;
      if (words == nullptr) file_->check(nc_def_var_fill(id, variable, NC_FILL, &fill));
      if (names[c] != name) describe(variable, "columns", name);
    }
    file_->check(nc_enddef(id));
  }

  // On a grid, the rows are written one line of the fastest axis at a time.
  void write_column(std::size_t c, RowRange rows, const void* cells) override {
    const auto lock = h5::lock();
    errno = 0;
    if (variables_.empty()) define_variables(rows.count);
    const std::size_t cell = columns()[c].words != nullptr ? sizeof(char*) : sizeof(double);
    std::vector<std::size_t> start(std::max<std::size_t>(lengths_.size(), 1));
    std::vector<std::size_t> count(start.size(), 1);
    for (Index row = rows.first; row < rows.end(); row += static_cast<Index>(count.back())) {
      std::size_t rest = start.back() = row;
      for (std::size_t k = lengths_.size(); k-- > 0; rest /= lengths_[k])
        start[k] = rest % lengths_[k];
      count.back() = rows.end() - row;
      if (!lengths_.empty()) count.back() = std::min(count.back(), lengths_.back() - start.back());
      file_->check(nc_put_vara(file_->id(), variables_[c], start.data(), count.data(),
                               static_cast<const char*>(cells) + (row - rows.first) * cell));
    }
  }

  std::vector<GridAxis> axes_;
  std::vector<std::size_t> lengths_;  // of the grid's dimensions, with the slowest first
  std::set<std::string> used_;
  std::unique_ptr<Replacement> replacement_;
  std::unique_ptr<nc::Handle> file_;
  std::vector<int> variables_;
};

}  // namespace

std::unique_ptr<TableWriter> netcdf_writer(const Path& path, std::vector<OutputColumn> columns) {
  return std::make_unique<NetcdfWriter>(path, std::move(columns), std::vector<GridAxis>());
}

std::unique_ptr<TableWriter> TableWriter::on_grid(const Path& path,
                                                  std::vector<OutputColumn> columns,
                                                  std::vector<GridAxis> axes) {
  return std::make_unique<NetcdfWriter>(path, std::move(columns), std::move(axes));
}

}  // namespace shardgp
