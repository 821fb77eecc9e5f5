#include "csv/foreign.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace shardgp {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view signature;
  const char* name;
  const char* remedy;
};

constexpr const char* save_as = "save the sheet as CSV (UTF-8)";
constexpr const char* from_pandas = "export it as CSV, for example with pandas's to_csv";
constexpr const char* from_numpy = "unpack it with unzip, and name its .npy files";

constexpr auto formats = std::to_array<ForeignFormat>({
    {"\xD0\xCF\x11\xE0"sv, "an Excel workbook", save_as},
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
    {"MATLAB 5.0"sv, "a MATLAB file older than version 7.3", "save it with -v7.3"},
    {"SIMPLE  ="sv, "a FITS file", "export its table as CSV, for example with Astropy"},
    {"%PDF"sv, "a PDF file", "export the table as CSV from where it was made"},
    {"RIFF"sv, "a sound file", "use the series commands"},
});

// Returns whether a line is a label followed by pairs of INDEX:VALUE, and not by times of day.
bool is_libsvm_line(std::string_view line) {
  const auto next_word = [&] {
    line = trim(line);
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    line.remove_prefix(word.size());
    return word;
  };
  if (!parse_number(next_word())) return false;
  bool has_values = false;
  for (std::string_view pair = next_word(); !pair.empty(); pair = next_word()) {
    const std::size_t colon = pair.find(':');
    if (colon == std::string_view::npos) return false;
    const std::string_view value = pair.substr(colon + 1);
    if (!parse_integer(pair.substr(0, colon)) || !parse_number(value)) return false;
    has_values = has_values || (value.size() != 2 && value.find('.') != 2) || colon > 2;
  }
  return has_values;
}

}  // namespace

void refuse_foreign_format(const Path& path, std::string_view start) {
  const auto refuse = [&](const char* name, const char* remedy) {
    fail(Fault::data, "{} is {}; {}", path.string(), name, remedy);
  };
  for (const ForeignFormat& format : formats) {
    if (start.starts_with(format.signature)) refuse(format.name, format.remedy);
  }
  if (start.starts_with("PK\3\4")) {
    if (path.extension() == ".npz") refuse("a NumPy archive", from_numpy);
    if (path.extension() == ".zip") refuse("a zip file", "unpack it with unzip");
    refuse("a workbook", save_as);
  }
}

void refuse_foreign_text(const Path& path, std::string_view start, bool was_compressed) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    fail(Fault::data, "{} is UTF-16 text, not UTF-8; add --encoding UTF-16", path.string());
  if (start.find('\0') != std::string_view::npos) {
    fail(Fault::data, "{} {}; if it is text in another encoding, name that with --encoding",
         path.string(),
         was_compressed
             ? "is compressed, and what it holds is not UTF-8 text; unpack it with gunzip"
             : "is neither UTF-8 text nor a known kind of table");
  }
  const std::string_view line = trim(start.substr(0, start.find('\n')));
  if (is_libsvm_line(line)) {
    fail(Fault::data,
         "{} is in libsvm's sparse format, with lines such as {}; read it with scikit-learn's "
         "load_svmlight_file, and save it as CSV",
         path.string(), shown(line));
  }
}

}  // namespace shardgp
