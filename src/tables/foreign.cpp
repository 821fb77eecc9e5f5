#include "tables/foreign.hpp"

#include "core/errors.hpp"

namespace shardgp {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view signature;
  const char* name;
  const char* remedy;
};

constexpr const char* save_as = "save the sheet as CSV (UTF-8)";
constexpr const char* from_pandas = "export it as CSV, for example with pandas's to_csv";
constexpr const char* from_numpy = "save the array with numpy.savetxt, or with h5py";
constexpr const char* to_netcdf4 = "convert it with 'nccopy -k netCDF-4'";
constexpr const char* to_utf8 = "save it as UTF-8, or convert it with 'iconv -f UTF-16 -t UTF-8'";

constexpr auto formats = std::to_array<Format>({
    {"\xD0\xCF\x11\xE0"sv, "an Excel workbook", save_as},
    {"\x1F\x8B"sv, "compressed", "unpack it with gunzip"},
    {"BZh9"sv, "compressed", "unpack it with bunzip2"},
    {"\xFD"
     "7zXZ"sv,
     "compressed", "unpack it with unxz"},
    {"\x28\xB5\x2F\xFD"sv, "compressed", "unpack it with unzstd"},
    {"PAR1\x15"sv, "a Parquet file", from_pandas},
    {"ARROW1\0"sv, "an Arrow or Feather file", from_pandas},
    {"\x80\x04\x95"sv, "a Python pickle", from_pandas},
    {"\x80\x05\x95"sv, "a Python pickle", from_pandas},
    {"SQLite format 3"sv, "an SQLite database", "export a table with 'sqlite3 -header -csv'"},
    {"{\""sv, "JSON", from_pandas},
    {"[{"sv, "JSON", from_pandas},
    {"\x93NUMPY"sv, "a NumPy array", from_numpy},
    {"CDF\1"sv, "classic NetCDF", to_netcdf4},
    {"CDF\2"sv, "classic NetCDF", to_netcdf4},
    {"CDF\5"sv, "classic NetCDF", to_netcdf4},
    {"MATLAB 5.0"sv, "a MATLAB file older than version 7.3", "save it with -v7.3"},
    {"SIMPLE  ="sv, "a FITS file", "export its table as CSV, for example with Astropy"},
    {"%PDF"sv, "a PDF file", "export the table as CSV from where it was made"},
    {"RIFF"sv, "a sound file", "use the series commands"},
    {"\xFF\xFE"sv, "UTF-16 text", to_utf8},
    {"\xFE\xFF"sv, "UTF-16 text", to_utf8},
});

}  // namespace

void refuse_foreign_format(const Path& path, std::string_view start) {
  const auto refuse = [&](const char* name, const char* remedy) {
    fail(Fault::data, "{} is {}; {}", path.string(), name, remedy);
  };
  for (const Format& format : formats) {
    if (start.starts_with(format.signature)) refuse(format.name, format.remedy);
  }
  if (start.starts_with("PK\3\4")) {
    if (path.extension() == ".npz") refuse("a NumPy archive", from_numpy);
    if (path.extension() == ".zip") refuse("a zip file", "unpack it with unzip");
    refuse("a workbook", save_as);
  }
  if (start.find('\0') != std::string_view::npos)
    refuse("neither UTF-8 text nor HDF5", "save the table as UTF-8 CSV");
}

}  // namespace shardgp
