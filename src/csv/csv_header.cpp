#include "csv/csv_header.hpp"

#include <cmath>
#include <map>

#include "core/errors.hpp"

namespace shardgp::csv {
namespace {

bool is_unit(const std::string& cell) {
  static const Names usual = split_list(
      "-,m,mm,cm,km,ft,s,ms,sec,min,mn,h,hr,dy,mo,yr,g,kg,K,C,deg,degC,degT,Pa,hPa,kPa,MPa,bar,Hz,"
      "V,mV,W,kW,ppm,pct,%,m/s,km/h,m/s2,m/s^2,m3/s,kg/m3,kg/m^3,mg/L,W/m2,W/m^2");
  return cell.starts_with('(') || cell.starts_with('[') || cell.starts_with("\u00B0") ||
         std::ranges::count(usual, cell) > 0;
}

bool are_mostly_units(const Names& cells) {
  return 2 * std::ranges::count_if(cells, is_unit) >
         std::ssize(cells) - std::ranges::count(cells, "");
}

class HeaderSearch {
 public:
  HeaderSearch(const std::vector<HeadRow>& rows, char delimiter)
      : delimiter_(delimiter), rows_(rows) {
    std::map<std::size_t, int, std::greater<>> counts;
    for (const HeadRow& row : body_of(rows_)) ++counts[row.cells.size()];
    if (counts.empty()) return;
    const std::size_t usual =
        std::ranges::max_element(counts, {}, [](const auto& c) { return c.second; })->first;
    for (const HeadRow& row : body_of(rows_))
      width_ = std::max(width_, std::min(row.width(), usual));
    for (std::size_t c = 0; c < width_; ++c) {
      const auto words =
          std::ranges::count_if(body_of(rows_), [&](const HeadRow& r) { return r.is_word(c); });
      numeric_.push_back(2 * words <= std::ssize(body_of(rows_)));
    }
    while (clean_ < rows_.size() && !is_clean(rows_[clean_])) ++clean_;
  }

  [[nodiscard]] std::size_t first_clean() const { return clean_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  // Returns the positions of the header, if there is one, and of the first row of data.
  [[nodiscard]] std::pair<std::optional<std::size_t>, std::size_t> header_and_data() const {
    if (clean_ == rows_.size()) {  // no row is usable; reading them will report why
      if (rows_[0].numeric() == 0) return {0, 1};
      return {std::nullopt, 0};
    }
    if (const auto header = worded_header()) return {header, after_units(*header + 1)};
    if (clean_ > 0 && names_by_number(rows_[clean_ - 1])) return {clean_ - 1, clean_};
    if (counts_from_zero(rows_[clean_])) return {clean_, clean_ + 1};
    // A row with at least half the usual count of numbers is data with a bad cell, and must not be
    // skipped as a title.
    std::size_t data = 0;
    while (data < clean_ && 2 * rows_[data].numeric() < rows_[clean_].numeric()) ++data;
    return {std::nullopt, data};
  }

 private:
  static bool has_words(const HeadRow& row) { return std::ranges::count(row.missing, false) > 0; }

  // Returns whether the row has a word above a numeric column, as a row of units does. A row of
  // data whose numbers are all missing does not.
  [[nodiscard]] bool has_units(const HeadRow& row) const {
    for (std::size_t c = 0; c < width_; ++c) {
      if (numeric_[c] && row.is_word(c)) return true;
    }
    return false;
  }

  // Returns the position that follows the rows of units from `first` on. Several rows are skipped
  // only if one of them plainly holds units, since the rest could be data with bad cells.
  [[nodiscard]] std::size_t after_units(std::size_t first) const {
    constexpr std::size_t most_rows = 3;
    std::size_t end = first;
    bool is_plain = false;
    while (end < std::min(clean_, first + most_rows) && rows_[end].numeric() == 0 &&
           has_units(rows_[end]))
      is_plain |= are_mostly_units(rows_[end++].cells);
    return is_plain ? end : std::min(end, first + 1);
  }

  [[nodiscard]] bool is_clean(const HeadRow& row) const {
    for (std::size_t c = 0; c < width_; ++c) {
      if (numeric_[c] && row.is_word(c)) return false;
    }
    return row.numeric() > 0 && row.cells.size() >= width_ &&
           2 * row.filled() >= std::ssize(numeric_);
  }

  // Returns whether the row might be a title that happens to split into one cell per column.
  [[nodiscard]] bool could_be_title(const HeadRow& row) const {
    return delimiter_ == ' ' || width_ == 1 ||
           (width_ == 2 && join(row.cells, "").find(' ') != std::string::npos);
  }

  // Finds a header made of words: the line without numbers above the data that has the most filled
  // cells. A title has fewer cells than the header, or comes before it.
  [[nodiscard]] std::optional<std::size_t> worded_header() const {
    std::optional<std::size_t> best;
    for (std::size_t at = 0; at < clean_; ++at) {
      const HeadRow& row = rows_[at];
      if (row.numeric() > 0 || !has_words(row)) continue;
      if (row.width() + (width_ > 2 ? 1 : 0) < width_) continue;
      if (best && *best + 1 == at && rows_[*best].width() == width_ && are_mostly_units(row.cells))
        continue;
      const bool later_wins = best && could_be_title(rows_[*best]) && row.width() == width_ &&
                              row.cells[0].find_first_of("([-") != 0;
      if (!best || later_wins || row.filled() > rows_[*best].filled()) best = at;
    }
    return best;
  }

  // Returns whether the row is a header with increasing numbers as names, such as "0,1,2,y", or
  // wavelengths followed by a name.
  [[nodiscard]] bool names_by_number(const HeadRow& row) const {
    double last = -1;
    bool whole = true;
    for (const auto& number : row.numbers) {
      if (!number) continue;
      if (!(*number > last)) return false;
      last = *number;
      whole = whole && last == std::floor(last);
    }
    return row.width() == width_ && has_words(row) && (whole || row.numeric() >= 8);
  }

  // Returns whether the row is the header 0, 1, 2, … that pandas writes for a plain array. It
  // counts as one only if the first column of the data has decimal points.
  [[nodiscard]] bool counts_from_zero(const HeadRow& row) const {
    const std::size_t skip = row.cells[0].empty() ? 1 : 0;
    for (std::size_t c = skip; c < row.cells.size(); ++c) {
      if (row.cells[c] != std::to_string(c - skip)) return false;
    }
    const auto fractional = [&](const HeadRow& r) {
      return r.cells.size() > skip && r.cells[skip].find('.') != std::string::npos;
    };
    return row.cells.size() > 1 && std::ranges::all_of(body_of(rows_), fractional);
  }

  char delimiter_;
  const std::vector<HeadRow>& rows_;
  std::size_t width_ = 0;
  std::vector<bool> numeric_;
  std::size_t clean_ = 0;  // the first row that is plainly data
};

// Returns the names in a comment that has one word for each column, as NumPy's savetxt writes them.
Names names_in_comment(const HeadLine& line, const Syntax& syntax, std::size_t width) {
  if (kind_of_line(line.text, syntax) != LineKind::comment) return {};
  const auto names_in = [&](std::string_view text) {
    const HeadRow row = make_row(text, syntax.delimiter, MissingMarks());
    return row.numeric() == 0 && row.cells.size() == width ? row.cells : Names{};
  };
  const std::string_view text = trim(line.text);
  if (text.starts_with('#')) return names_in(text.substr(1));
  // The % may belong to the first name, as in "% humidity".
  Names names = syntax.comment ? Names{} : names_in(text);
  if (names.empty() || (syntax.delimiter == ' ' && names[0] == "%"))
    names = names_in(text.substr(1));
  for (std::string& name : names) {
    if (syntax.delimiter == ' ' && name.ends_with(',')) name.pop_back();
  }
  return names;
}

// Takes the names from the comment that ends before position `end` in the head, if the header has
// none yet or has only units. Returns whether it did.
bool take_names_from_comment(const Head& head, std::size_t end, const Syntax& syntax,
                             Header& header) {
  bool found = false;
  for (; end > 0 && (header.names.empty() || are_mostly_units(header.names)); --end) {
    Names names = names_in_comment(head[end - 1], syntax, header.width);
    if (names.empty()) break;
    header.names = std::move(names);
    header.first_line = header.last_line = head[end - 1].number;
    found = true;
  }
  return found;
}

Names header_names(const HeadRow& header, std::size_t width) {
  Names names = header.cells;
  // R writes row names without a name above them.
  if (names.size() + 1 == width) names.insert(names.begin(), "");
  names.resize(std::max(header.width(), std::min(width, names.size())));
  return names;
}

// Throws if the table opens with a list of its columns, one to a line, and a line of that list
// would be taken for the header or for a row. GSLIB and ARFF files open in this way.
void refuse_list_of_columns(const Path& path, const Head& head, const std::vector<HeadRow>& rows,
                            const Header& header) {
  const auto refuse = [&](const char* format, const HeadRow& example, const HeadRow& last) {
    fail(
        Fault::data,
        "{}, line {}: {} seems to describe one column, as in {} file, so the header is in doubt; "
        "add --skip-rows {} to read the columns by number, or name the header's line with --header",
        path.string(), head[example.first_line].number, shown(head[example.first_line].text),
        format, head[last.end_line - 1].number);
  };
  const bool has_names = !header.names.empty();
  for (std::size_t at = 1; at < rows.size(); ++at) {
    if (lowercase(rows[at].cells[0]) == "@data" && (has_names || header.first_row <= at))
      refuse("an ARFF", rows[at - 1], rows[at]);
  }
  // GSLIB gives the number of columns, and then a line for each.
  const auto count = std::ranges::find(rows, Names{std::to_string(header.width)}, &HeadRow::cells);
  const auto width = static_cast<Index>(header.width);
  if (width < 2 || rows.end() - count <= width + 1) return;
  const auto data = count + width + 1;
  const bool is_read_rightly =
      !has_names && header.first_row == static_cast<std::size_t>(data - rows.begin());
  const auto starts_with_number = [](const HeadRow& row) { return row.numbers[0].has_value(); };
  if (!is_read_rightly && std::find_if(count + 1, rows.end(), starts_with_number) == data)
    refuse("a GSLIB", data[-1], data[-1]);
}

}  // namespace

Header find_header(const Path& path, const Head& head, const std::vector<HeadRow>& rows,
                   const Syntax& syntax, std::optional<Index> header_line, bool may_have_units) {
  const HeaderSearch search(rows, syntax.delimiter);
  auto [named, first] = search.header_and_data();
  if (named && !may_have_units) first = *named + 1;
  if (header_line) {
    first = header_line > 0 ? 1 : 0;
    named = first > 0 ? std::optional<std::size_t>(0) : std::nullopt;
  }
  Header header{.names = {}, .width = search.width(), .first_row = first};
  if (search.first_clean() < rows.size())
    header.plain_line = head[rows[search.first_clean()].first_line].number;
  if (first > 0) header.end = rows[first - 1].end_line;
  if (named) {
    const HeadRow& row = rows[*named];
    header.names = header_names(row, header.width);
    header.first_line = head[row.first_line].number;
    header.last_line = head[row.end_line - 1].number;
  }
  if (header_line) return header;

  if (named) {
    if (*named + 1 == first) take_names_from_comment(head, rows[*named].first_line, syntax, header);
  } else if (first < rows.size()) {
    const std::size_t start = rows[first].first_line;
    if (take_names_from_comment(head, start, syntax, header)) header.end = start;
  }
  refuse_list_of_columns(path, head, rows, header);
  return header;
}

}  // namespace shardgp::csv
