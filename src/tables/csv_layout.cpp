#include "tables/csv_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "tables/foreign.hpp"

namespace shardgp::csv {
namespace {

struct Line {
  std::string text;
  Index offset;
  Index number;
};

// A record from the first lines of the file (its head), split with one candidate delimiter.
struct Row {
  Names cells;
  std::vector<std::optional<double>> numbers;
  std::vector<bool> missing;
  std::size_t first_line = 0;  // positions in the head
  std::size_t end_line = 0;

  [[nodiscard]] Index numeric() const {
    return std::ranges::count_if(numbers, [](const auto& n) { return n.has_value(); });
  }
  [[nodiscard]] bool is_word(std::size_t c) const {
    return c < cells.size() && !numbers[c] && !missing[c];
  }
  [[nodiscard]] Index filled() const { return std::ssize(cells) - std::ranges::count(cells, ""); }
  // Returns the number of cells, not counting empty ones at the end.
  [[nodiscard]] std::size_t width() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

// Reads the first few hundred lines. Of the comments that open the file, only the last is kept. The
// final entry is not a line: it only marks where the lines end.
std::vector<Line> read_head(const Path& path, char newline, Index offset, Index first_line) {
  Lines lines(path, newline, offset);
  std::vector<Line> head;
  Index kept = 0;
  Index bytes = 0;
  Index number = 1;
  for (std::string_view text; lines.next(text); ++number) {
    if (kept >= (bytes < longest_record / 4 ? head_rows : bytes < longest_record ? 10 : 3)) break;
    const bool filler = is_filler(text, ',');
    const bool is_comment = filler && trim(text).starts_with('#');
    if (number >= first_line && !(filler && bytes > longest_record) &&
        head.size() < 100 * head_rows) {
      if (is_comment && !head.empty() && kept == 0 && first_line == 0) head.pop_back();
      if (!filler) ++kept;
      if (!trim(text).empty() || kept > 0) head.push_back({std::string(text), offset, number});
      bytes += kept > 0 ? std::ssize(text) : 0;
    } else if (number >= first_line) {
      break;
    }
    offset = lines.offset();
  }
  head.push_back({"", offset, number});
  return head;
}

Row make_row(std::string_view record, char delimiter, const MissingMarks& marks) {
  std::vector<std::string_view> cells;
  split(record, delimiter, most_columns + 1, cells);
  Row row;
  for (const std::string_view cell : cells) {
    row.cells.push_back(unescape_quotes(cell));
    const auto number = Numerals{'.'}.read(cell);
    row.numbers.push_back(number ? number : Numerals{','}.read(cell));
    row.missing.push_back(marks.has(cell));
  }
  return row;
}

std::vector<Row> rows_of(const std::vector<Line>& head, char delimiter, const MissingMarks& marks) {
  std::vector<Row> rows;
  for (std::size_t at = 0; at + 1 < head.size(); ++at) {
    if (is_filler(head[at].text, delimiter)) continue;
    const std::size_t first = at;
    std::string record = head[at].text;
    for (bool open = ends_in_quotes(record, delimiter, false); open && at + 2 < head.size();) {
      record += '\n' + head[++at].text;
      open = ends_in_quotes(head[at].text, delimiter, true);
    }
    rows.push_back(make_row(record, delimiter, marks));
    rows.back().first_line = first;
    rows.back().end_line = at + 1;
  }
  return rows;
}

// Returns the second half of the rows, which is safely past any title and header.
std::span<const Row> body_of(const std::vector<Row>& rows) {
  return std::span(rows).subspan(rows.size() / 2);
}

// Chooses the delimiter with which the largest fraction of the text parses as numbers or dates.
char choose_delimiter(const std::vector<Line>& head, const MissingMarks& marks) {
  char best = ',';
  double best_share = -1;
  // Whether the best delimiter so far gives the first and last rows the same number of cells, with
  // at least one number in the last row.
  bool best_is_even = false;
  for (const char delimiter : {',', '\t', ';', '|', ' '}) {
    const std::vector<Row> rows = rows_of(head, delimiter, marks);
    double numeric = 0;
    double all = 1;
    std::size_t divided = 0;
    for (const Row& row : body_of(rows)) {
      divided += row.cells.size() > 1 ? 1 : 0;
      for (std::size_t c = 0; c < row.cells.size(); ++c) {
        const auto length = static_cast<double>(row.cells[c].size() + 1);
        all += length;
        numeric += row.is_word(c) && !parse_time(row.cells[c]) ? 0 : length;
      }
    }
    // Spaces also separate the words within a cell, so they are the last choice of delimiter.
    const double share = (numeric + 1) / all - (delimiter == ' ' && best_is_even ? 1 : 0);
    if (2 * divided > body_of(rows).size() && share > best_share + 1e-3) {
      best = delimiter;
      best_share = share;
      best_is_even =
          rows.front().cells.size() == rows.back().cells.size() && rows.back().numeric() > 0;
    }
  }
  return best;
}

class Survey {
 public:
  Survey(const std::vector<Line>& head, char delimiter, const MissingMarks& marks)
      : delimiter_(delimiter), rows_(rows_of(head, delimiter, marks)) {
    std::map<std::size_t, int, std::greater<>> counts;
    for (const Row& row : body_of(rows_)) ++counts[row.cells.size()];
    if (counts.empty()) return;
    const std::size_t usual =
        std::ranges::max_element(counts, {}, [](const auto& c) { return c.second; })->first;
    for (const Row& row : body_of(rows_)) width_ = std::max(width_, std::min(row.width(), usual));
    for (std::size_t c = 0; c < width_; ++c) {
      const auto words =
          std::ranges::count_if(body_of(rows_), [&](const Row& r) { return r.is_word(c); });
      numeric_.push_back(2 * words <= std::ssize(body_of(rows_)));
    }
    while (clean_ < rows_.size() && !is_clean(rows_[clean_])) ++clean_;
  }

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  // Returns the positions of the header, if there is one, and of the first row of data.
  [[nodiscard]] std::pair<std::optional<std::size_t>, std::size_t> header_and_data() const {
    if (clean_ == rows_.size()) {  // no row is usable; reading them will report why
      if (rows_[0].numeric() == 0) return {0, 1};
      return {std::nullopt, 0};
    }
    if (const auto header = worded_header()) {
      const std::size_t next = *header + 1;
      const bool units = next < clean_ && rows_[next].numeric() == 0 && has_units(rows_[next]);
      return {header, units ? next + 1 : next};
    }
    if (clean_ > 0 && names_by_number(rows_[clean_ - 1])) return {clean_ - 1, clean_};
    if (counts_from_zero(rows_[clean_])) return {clean_, clean_ + 1};
    // A row with at least half the usual count of numbers is data with a bad cell, and must not be
    // skipped as a title.
    std::size_t data = 0;
    while (data < clean_ && 2 * rows_[data].numeric() < rows_[clean_].numeric()) ++data;
    return {std::nullopt, data};
  }

 private:
  static bool has_words(const Row& row) { return std::ranges::count(row.missing, false) > 0; }

  // Returns whether the row has a word above a numeric column, as a row of units does. A row of
  // data whose numbers are all missing does not.
  [[nodiscard]] bool has_units(const Row& row) const {
    for (std::size_t c = 0; c < width_; ++c) {
      if (numeric_[c] && row.is_word(c)) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_clean(const Row& row) const {
    for (std::size_t c = 0; c < width_; ++c) {
      if (numeric_[c] && row.is_word(c)) return false;
    }
    return row.numeric() > 0 && row.cells.size() >= width_ &&
           2 * row.filled() >= std::ssize(numeric_);
  }

  // Returns whether the row might be a title that happens to split into one cell per column.
  [[nodiscard]] bool could_be_title(const Row& row) const {
    return delimiter_ == ' ' || width_ == 1 ||
           (width_ == 2 && join(row.cells, "").find(' ') != std::string::npos);
  }

  // Finds a header made of words: the line without numbers above the data that has the most filled
  // cells. A title has fewer cells than the header, or comes before it.
  [[nodiscard]] std::optional<std::size_t> worded_header() const {
    std::optional<std::size_t> best;
    for (std::size_t at = 0; at < clean_; ++at) {
      const Row& row = rows_[at];
      if (row.numeric() > 0 || !has_words(row)) continue;
      if (row.width() + (width_ > 2 ? 1 : 0) < width_) continue;
      const bool later_wins = best && could_be_title(rows_[*best]) && row.width() == width_ &&
                              row.cells[0].find_first_of("([-") != 0;
      if (!best || later_wins || row.filled() > rows_[*best].filled()) best = at;
    }
    return best;
  }

  // Returns whether the row is a header with increasing numbers as names, such as "0,1,2,y", or
  // wavelengths followed by a name.
  [[nodiscard]] bool names_by_number(const Row& row) const {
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
  [[nodiscard]] bool counts_from_zero(const Row& row) const {
    const std::size_t skip = row.cells[0].empty() ? 1 : 0;
    for (std::size_t c = skip; c < row.cells.size(); ++c) {
      if (row.cells[c] != std::to_string(c - skip)) return false;
    }
    const auto fractional = [&](const Row& r) {
      return r.cells.size() > skip && r.cells[skip].find('.') != std::string::npos;
    };
    return row.cells.size() > 1 && std::ranges::all_of(body_of(rows_), fractional);
  }

  char delimiter_;
  std::vector<Row> rows_;
  std::size_t width_ = 0;
  std::vector<bool> numeric_;
  std::size_t clean_ = 0;  // the first row that is plainly data
};

// NumPy's savetxt writes the header as a comment.
Names commented_header(const Line& line, char delimiter, std::size_t width) {
  const std::string_view text = trim(line.text);
  if (!text.starts_with('#')) return {};
  const Row row = make_row(text.substr(1), delimiter, MissingMarks());
  return row.numeric() == 0 && row.cells.size() == width ? row.cells : Names{};
}

Names header_names(const Row& header, std::size_t width) {
  Names names = header.cells;
  // R writes row names without a name above them.
  if (names.size() + 1 == width) names.insert(names.begin(), "");
  names.resize(std::max(header.width(), std::min(width, names.size())));
  return names;
}

// Throws if a single name stands above rows such as 12,5. The name could be the title of two
// columns, or the header of one column with decimal commas.
void refuse_if_one_column_or_two(const Path& path, const std::vector<Row>& rows) {
  const auto is_pair = [](const Row& row) {
    return row.cells.size() == 2 && could_be_number(row.cells[0] + ',' + row.cells[1]) &&
           row.cells[0].find('.') == std::string::npos;
  };
  const auto is_decimal = [&](const Row& r) { return is_pair(r) || r.cells.size() == 1; };
  if (rows[0].cells.size() > 1 || !std::ranges::all_of(rows, is_decimal)) return;
  if (const auto pair = std::ranges::find_if(rows, is_pair); pair != rows.end()) {
    fail(Fault::data,
         "{}: {} is either two cells or a number with a decimal comma; add --delimiter comma or "
         "--decimal comma",
         path.string(), shown(join(pair->cells, ",")));
  }
}

Numerals choose_numerals(const Path& path, std::span<const Row> data, char delimiter, char given) {
  if (given != 0) return {.decimal = given, .declared = true};
  Names cells;
  for (const Row& row : data) {
    for (std::size_t c = 0; c < row.cells.size(); ++c) {
      if (row.numbers[c]) cells.push_back(row.cells[c]);
    }
  }
  std::string doubtful;
  if (const auto found = detect_numerals(cells, delimiter, doubtful)) return *found;
  fail(Fault::data,
       "{}: the separator in {} could be a decimal mark or could group thousands; add --decimal "
       "point or "
       "--decimal comma",
       path.string(), shown(doubtful));
}

Content content_of(std::span<const Row> data, std::size_t column) {
  Names words;
  Index numbers = 0;
  for (const Row& row : data) {
    if (row.is_word(column)) words.push_back(row.cells[column]);
    if (column < row.cells.size() && row.numbers[column] && !row.missing[column]) ++numbers;
  }
  return classify(words, numbers);
}

}  // namespace

Layout detect_layout(const Path& path, const ReadOptions& reading) {
  const std::string start = File::for_reading(path).head(Index{1} << 20);
  refuse_foreign_format(path, start);
  Layout layout;
  if (std::ranges::count(start, '\r') > 2 * std::ranges::count(start, '\n')) {
    layout.syntax.newline = '\r';
  }
  const MissingMarks marks(reading.missing);
  auto head =
      read_head(path, layout.syntax.newline, std::ssize(start) - std::ssize(without_bom(start)),
                reading.header_line.value_or(0));
  if (reading.header_line > 0 && head[0].text.starts_with('#')) head[0].text.erase(0, 1);
  char delimiter = reading.delimiter != 0 ? reading.delimiter : choose_delimiter(head, marks);
  const bool commas_are_decimal = reading.delimiter == 0 && reading.decimal == ',';
  if (commas_are_decimal && delimiter == ',' && start.find('"') == std::string::npos)
    delimiter = ';';
  layout.syntax.delimiter = delimiter;
  const Survey survey(head, delimiter, marks);
  const std::vector<Row>& rows = survey.rows();
  if (rows.empty()) fail(Fault::data, "{} is empty", path.string());
  if (delimiter == ',' && reading.delimiter == 0) refuse_if_one_column_or_two(path, rows);

  auto [header, first] = survey.header_and_data();
  if (reading.header_line) {
    first = reading.header_line > 0 ? 1 : 0;
    header = first > 0 ? std::optional<std::size_t>(0) : std::nullopt;
  }
  const std::size_t line = first < rows.size() ? rows[first].first_line : rows.back().end_line;
  layout.data_offset = head[line].offset;
  layout.data_line = head[line].number;
  if (header) {
    layout.names = header_names(rows[*header], survey.width());
  } else if (line > 0 && !reading.header_line) {
    layout.names = commented_header(head[line - 1], delimiter, survey.width());
  }
  if (!std::ranges::all_of(layout.names, is_utf8))
    fail(Fault::data, "{}: the header is not UTF-8 text; save the table as UTF-8", path.string());
  layout.has_header = !layout.names.empty();
  for (std::size_t c = 0; !layout.has_header && c < survey.width(); ++c) {
    layout.names.push_back(fmt::format("column{}", c + 1));
  }

  const std::span<const Row> data = std::span(rows).subspan(first);
  layout.numerals = choose_numerals(path, data, delimiter, reading.decimal);
  for (std::size_t c = 0; c < layout.names.size(); ++c)
    layout.contents.push_back(content_of(data, c));
  return layout;
}

}  // namespace shardgp::csv
