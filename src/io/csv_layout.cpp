#include "io/csv_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "io/source.hpp"

namespace shardgp::csv {
namespace {

struct Line {
  std::string text;
  Index offset;
  Index number;
};

// A record of the file's head, under one guess at the delimiter.
struct Row {
  Names cells;
  std::vector<std::optional<double>> numbers;
  std::size_t first_line = 0;  // positions in the head
  std::size_t end_line = 0;

  [[nodiscard]] Index numeric() const {
    return std::ranges::count_if(numbers, [](const auto& n) { return n.has_value(); });
  }
  [[nodiscard]] bool is_word(std::size_t c) const {
    return c < cells.size() && !numbers[c] && !marks_missing(cells[c]);
  }
  [[nodiscard]] Index filled() const { return std::ssize(cells) - std::ranges::count(cells, ""); }
  // Without trailing empty cells.
  [[nodiscard]] std::size_t width() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

void check_text(const Path& path, std::string_view start) {
  const auto refuse = [&](const char* cause) { fail(Fault::data, "{} {}", path.string(), cause); };
  if (start.starts_with("PK\3\4")) refuse("is a workbook or a zip file; save the table as CSV");
  if (start.starts_with("\x1F\x8B")) refuse("is compressed; unpack it with gunzip");
  if (start.find('\0') != std::string_view::npos) {
    refuse("is neither UTF-8 text nor HDF5; save the table as UTF-8 CSV");
  }
}

// The first few hundred lines, after all but the last of the opening comments. The last entry
// only marks where they end.
std::vector<Line> read_head(const Path& path, char newline, Index offset) {
  constexpr Index most_lines = 200;
  constexpr Index fewest_lines = 10;
  constexpr Index most_bytes = Index{1} << 20;
  Lines lines(path, newline, offset);
  std::vector<Line> head;
  Index kept = 0;
  Index number = 1;
  for (std::string_view text; lines.next(text); ++number) {
    if (kept >= (offset < most_bytes ? most_lines : fewest_lines)) break;
    const bool filler = is_filler(text, ',');
    if (!filler) ++kept;
    if (filler && !head.empty() && kept == 0 && trim(text).starts_with('#')) head.pop_back();
    if (!trim(text).empty() || kept > 0) head.push_back({std::string(text), offset, number});
    offset = lines.offset();
  }
  head.push_back({"", offset, number});
  return head;
}

Row make_row(std::string_view record, char delimiter) {
  std::vector<std::string_view> cells;
  split(record, delimiter, cells);
  if (std::ssize(cells) > most_columns) cells.resize(most_columns + 1);
  Row row;
  for (const std::string_view cell : cells) {
    row.cells.push_back(unescape(cell));
    const bool comma = delimiter != ',' && cell.find(',') != std::string_view::npos;
    row.numbers.push_back(number_in(cell, comma));
  }
  return row;
}

std::vector<Row> rows_of(const std::vector<Line>& head, char delimiter) {
  std::vector<Row> rows;
  for (std::size_t at = 0; at + 1 < head.size(); ++at) {
    if (is_filler(head[at].text, delimiter)) continue;
    const std::size_t first = at;
    std::string record = head[at].text;
    for (bool open = ends_in_quotes(record, delimiter, false); open && at + 2 < head.size();) {
      record += '\n' + head[++at].text;
      open = ends_in_quotes(head[at].text, delimiter, true);
    }
    rows.push_back(make_row(record, delimiter));
    rows.back().first_line = first;
    rows.back().end_line = at + 1;
  }
  return rows;
}

// The later half, which is surely past any title and header.
std::span<const Row> body_of(const std::vector<Row>& rows) {
  return std::span(rows).subspan(rows.size() / 2);
}

// The right delimiter leaves the greatest share of the text as numbers.
char choose_delimiter(const std::vector<Line>& head) {
  char best = ',';
  double best_share = -1;
  for (const char delimiter : {',', '\t', ';', '|', ' '}) {
    const std::vector<Row> rows = rows_of(head, delimiter);
    double numeric = 0;
    double all = 1;
    std::size_t divided = 0;
    for (const Row& row : body_of(rows)) {
      divided += row.cells.size() > 1 ? 1 : 0;
      for (std::size_t c = 0; c < row.cells.size(); ++c) {
        const auto length = static_cast<double>(row.cells[c].size() + 1);
        all += length;
        numeric += row.is_word(c) ? 0 : length;
      }
    }
    const double share = (numeric + 1) / all;
    if (2 * divided > body_of(rows).size() && share > best_share + 1e-3) {
      best = delimiter;
      best_share = share;
    }
  }
  return best;
}

class Survey {
 public:
  Survey(const std::vector<Line>& head, char delimiter)
      : delimiter_(delimiter), rows_(rows_of(head, delimiter)) {
    std::map<std::size_t, int, std::greater<>> widths;
    for (const Row& row : body_of(rows_)) ++widths[row.width()];
    if (widths.empty()) return;
    width_ = std::ranges::max_element(widths, {}, [](const auto& w) { return w.second; })->first;
    for (std::size_t c = 0; c < width_; ++c) {
      const auto words =
          std::ranges::count_if(body_of(rows_), [&](const Row& r) { return r.is_word(c); });
      numeric_.push_back(2 * words <= std::ssize(body_of(rows_)));
    }
    while (clean_ < rows_.size() && !is_clean(rows_[clean_])) ++clean_;
  }

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  // The position of the header, if there is one, and of the first row of data.
  [[nodiscard]] std::pair<std::optional<std::size_t>, std::size_t> header_and_data() const {
    if (clean_ == rows_.size()) {  // no row is usable, and reading them will say why
      if (rows_[0].numeric() == 0) return {0, 1};
      return {std::nullopt, 0};
    }
    if (const auto header = worded_header()) {
      const std::size_t next = *header + 1;
      const bool units = next < clean_ && rows_[next].numeric() == 0 && has_words(rows_[next]);
      return {header, units ? next + 1 : next};
    }
    if (clean_ > 0 && names_by_number(rows_[clean_ - 1])) return {clean_ - 1, clean_};
    if (counts_from_zero(rows_[clean_])) return {clean_, clean_ + 1};
    // What is half numbers is a row with a bad cell, and must not be skipped as a title.
    std::size_t data = 0;
    while (data < clean_ && 2 * rows_[data].numeric() < rows_[clean_].numeric()) ++data;
    return {std::nullopt, data};
  }

 private:
  static bool has_words(const Row& row) {
    return !std::ranges::all_of(row.cells, [](const auto& cell) { return marks_missing(cell); });
  }

  [[nodiscard]] bool is_clean(const Row& row) const {
    for (std::size_t c = 0; c < width_; ++c) {
      if (numeric_[c] && row.is_word(c)) return false;
    }
    return row.numeric() > 0 && row.width() >= width_;
  }

  // The fullest line of words above the data. A title has fewer cells, or comes earlier.
  [[nodiscard]] std::optional<std::size_t> worded_header() const {
    const bool title_could_match = width_ <= 2 || delimiter_ == ' ';
    std::optional<std::size_t> best;
    for (std::size_t at = 0; at < clean_; ++at) {
      const Row& row = rows_[at];
      if (row.numeric() > 0 || !has_words(row)) continue;
      if (row.width() + (width_ > 2 ? 1 : 0) < width_) continue;
      const bool later_wins =
          title_could_match && row.width() == width_ && row.cells[0].find_first_of("([") != 0;
      if (!best || later_wins || row.filled() > rows_[*best].filled()) best = at;
    }
    return best;
  }

  // Such as "0,1,2,y", or wavelengths and then a name.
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

  // The header that pandas writes for a plain array, above rows that are not all whole numbers.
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
  const Row row = make_row(text.substr(1), delimiter);
  return row.numeric() == 0 && row.cells.size() == width ? row.cells : Names{};
}

bool uses_decimal_commas(std::span<const Row> data) {
  const auto some_number_has = [&](char mark) {
    return std::ranges::any_of(data, [&](const Row& row) {
      for (std::size_t c = 0; c < row.cells.size(); ++c) {
        if (row.numbers[c] && row.cells[c].find(mark) != std::string::npos) return true;
      }
      return false;
    });
  };
  return some_number_has(',') && !some_number_has('.');
}

}  // namespace

Layout detect_layout(const Path& path) {
  const std::string start = File::for_reading(path).head(Index{1} << 20);
  Layout layout;
  check_text(path, start);
  if (std::ranges::count(start, '\r') > 2 * std::ranges::count(start, '\n')) {
    layout.syntax.newline = '\r';
  }
  const auto head =
      read_head(path, layout.syntax.newline, std::ssize(start) - std::ssize(without_bom(start)));
  const char delimiter = layout.syntax.delimiter = choose_delimiter(head);
  const Survey survey(head, delimiter);
  const std::vector<Row>& rows = survey.rows();
  if (rows.empty()) fail(Fault::data, "{} is empty", path.string());

  const auto [header, first] = survey.header_and_data();
  const std::size_t line = first < rows.size() ? rows[first].first_line : rows.back().end_line;
  layout.data_offset = head[line].offset;
  layout.data_line = head[line].number;
  if (header) {
    layout.names = rows[*header].cells;
    // R writes row names without a name above them.
    if (layout.names.size() + 1 == survey.width()) layout.names.insert(layout.names.begin(), "");
    layout.names.resize(
        std::max(rows[*header].width(), std::min(survey.width(), layout.names.size())));
  } else if (line > 0) {
    layout.names = commented_header(head[line - 1], delimiter, survey.width());
  }
  layout.has_header = !layout.names.empty();
  for (std::size_t c = 0; !layout.has_header && c < survey.width(); ++c) {
    layout.names.push_back(fmt::format("column{}", c + 1));
  }

  const std::span<const Row> data = std::span(rows).subspan(first);
  layout.syntax.decimal_comma = uses_decimal_commas(data);
  for (std::size_t c = 0; c < layout.names.size(); ++c) {
    const auto has_number = [&](const Row& r) { return c < r.numbers.size() && r.numbers[c]; };
    layout.holds_words.push_back(std::ranges::none_of(data, has_number));
  }
  return layout;
}

}  // namespace shardgp::csv
