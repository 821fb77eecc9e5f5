#include <netcdf.h>

#include <algorithm>
#include <cerrno>
#include <set>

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

// Writes a NetCDF-4 file in which each column is a variable along one unlimited dimension.
class NetcdfWriter final : public ColumnWriter {
 public:
  using ColumnWriter::ColumnWriter;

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
  void define_variables(std::size_t chunk) {
    std::set<std::string> used;
    const auto unused = [&](std::string name) {
      while (!used.insert(name).second) name += '_';
      return name;
    };
    Names names;
    for (const OutputColumn& column : columns()) names.push_back(unused(netcdf_name(column.name)));
    const int id = file_->id();
    int rows = 0;
    file_->check(nc_def_dim(id, unused("row").c_str(), NC_UNLIMITED, &rows));
    for (std::size_t c = 0; c < names.size(); ++c) {
      const auto& [name, words] = columns()[c];
      int& variable = variables_.emplace_back();
      const nc_type type = words != nullptr ? NC_STRING : NC_DOUBLE;
      file_->check(nc_def_var(id, names[c].c_str(), type, 1, &rows, &variable));
      file_->check(nc_def_var_chunking(id, variable, NC_CHUNKED, &chunk));
      file_->check(nc_set_var_chunk_cache(id, variable, 2 * chunk * sizeof(double), 7, 1));
      const double fill = NAN;
      if (words == nullptr) file_->check(nc_def_var_fill(id, variable, NC_FILL, &fill));
      if (names[c] != name)
        file_->check(nc_put_att_text(id, variable, "columns", name.size(), name.data()));
    }
    file_->check(nc_enddef(id));
  }

  void write_column(std::size_t c, RowRange rows, const void* cells) override {
    const auto lock = h5::lock();
    const auto first = static_cast<std::size_t>(rows.first);
    const auto count = static_cast<std::size_t>(rows.count);
    errno = 0;
    if (variables_.empty()) define_variables(count);
    file_->check(nc_put_vara(file_->id(), variables_[c], &first, &count, cells));
  }

  std::unique_ptr<Replacement> replacement_;
  std::unique_ptr<nc::Handle> file_;
  std::vector<int> variables_;
};

}  // namespace

std::unique_ptr<TableWriter> netcdf_writer(const Path& path, std::vector<OutputColumn> columns) {
  return std::make_unique<NetcdfWriter>(path, std::move(columns));
}

}  // namespace shardgp
