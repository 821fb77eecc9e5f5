#include "csv/csv_layout.hpp"

#include "core/errors.hpp"
#include "csv/csv_header.hpp"

namespace shardgp::csv {
namespace {

// Chooses the delimiter with which the largest fraction of the text parses as numbers or dates.
char choose_delimiter(const Head& head, Syntax syntax, const MissingMarks& marks,
                      const std::string& date_format) {
  char best = ',';
  double best_share = -1;
  // Whether the best delimiter so far gives the first and last rows the same number of cells, with
  // at least one number in the last row.
  bool best_is_even = false;
  for (const char delimiter : {',', '\t', ';', '|', ' '}) {
    syntax.delimiter = delimiter;
    const std::vector<HeadRow> rows = rows_of(head, syntax, marks);
    double numeric = 0;
    double all = 1;
    std::size_t divided = 0;
    for (const HeadRow& row : body_of(rows)) {
      divided += row.cells.size() > 1 ? 1 : 0;
      for (std::size_t c = 0; c < row.cells.size(); ++c) {
        const auto length = static_cast<double>(row.cells[c].size() + 1);
        all += length;
        numeric += row.is_word(c) && !parse_time_as(row.cells[c], date_format) ? 0 : length;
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

// Throws if a single name stands above rows such as 12,5. The name could be the title of two
// columns, or the header of one column with decimal commas.
void refuse_if_one_column_or_two(const Path& path, const std::vector<HeadRow>& rows) {
  const auto is_pair = [](const HeadRow& row) {
    return row.cells.size() == 2 && could_be_number(row.cells[0] + ',' + row.cells[1]) &&
           row.cells[0].find('.') == std::string::npos;
  };
  const auto is_decimal = [&](const HeadRow& r) { return is_pair(r) || r.cells.size() == 1; };
  if (rows[0].cells.size() > 1 || !std::ranges::all_of(rows, is_decimal)) return;
  if (const auto pair = std::ranges::find_if(rows, is_pair); pair != rows.end()) {
    fail(Fault::data,
         "{}: {} is either two cells or a number with a decimal comma; add --delimiter comma or "
         "--decimal comma",
         path.string(), shown(join(pair->cells, ",")));
  }
}

Numerals choose_numerals(const Path& path, std::span<const HeadRow> data, char delimiter,
                         char given) {
  if (given != 0) return {.decimal = given, .declared = true};
  Names cells;
  for (const HeadRow& row : data) {
    for (std::size_t c = 0; c < row.cells.size(); ++c) {
      if (row.numbers[c]) cells.push_back(row.cells[c]);
    }
  }
  std::string doubtful;
  if (const auto found = detect_numerals(cells, delimiter, doubtful)) return *found;
  fail(Fault::data,
       "{}: the separator in {} could be a decimal mark or could group thousands; add --decimal "
       "point or --decimal comma",
       path.string(), shown(doubtful));
}

Content content_of(std::span<const HeadRow> data, std::size_t column, const MissingMarks& marks,
                   const std::string& date_format) {
  Names words;
  Index numbers = 0;
  bool numbers_are_dates = !date_format.empty();  // as they are with %Y%m%d
  for (const HeadRow& row : data) {
    if (column >= row.cells.size() || marks.has(row.cells[column])) continue;
    if (const auto number = row.numbers[column]; !number) {
      words.push_back(row.cells[column]);
    } else if (!marks.has(*number)) {
      ++numbers;
      numbers_are_dates = numbers_are_dates && parse_time_as(row.cells[column], date_format);
    }
  }
  if (numbers_are_dates && numbers > std::ssize(words)) return Content::times;
  return classify(words, numbers, date_format);
}

// Until the columns' names are known, the mark in COLUMN=MARK has to count in every column.
MissingMarks marks_of_any_column(const Names& named) {
  Names marks = named;
  for (const std::string& mark : named) marks.emplace_back(trim(mark.substr(mark.rfind('=') + 1)));
  return MissingMarks(marks);
}

// Removes the comment mark from the line that --header names, and returns the line as it was.
std::string uncomment_header(HeadLine& line, const Syntax& syntax) {
  std::string written = line.text;
  while (kind_of_line(line.text, syntax) == LineKind::comment)
    line.text.erase(0, line.text.find_first_not_of(" \t") + 1);
  return written;
}

[[noreturn]] void refuse_as_empty(const Path& path, const Head& head, const ReadOptions& reading) {
  if (head.size() > 1 &&
      kind_of_line(head[0].text, {.comment = reading.comment}) == LineKind::comment) {
    fail(Fault::data,
         "{} is empty but for comments, such as {}; if those are rows, add --comment none",
         path.string(), shown(head[0].text));
  }
  const bool skips = reading.skip_rows > 0 || reading.skip_footer > 0 || reading.header_line > 1;
  fail(Fault::data, "{} is empty{}", path.string(),
       skips ? " but for the lines that are skipped; check --skip-rows, --skip-footer and --header"
             : "");
}

// Counts the lines above the rows, and finds where the rows begin. That is just after the line
// `last`, or after the lines of --skip-rows if they reach further.
void pass_preamble(TextBytes& text, Index offset, Index last, const Header& header,
                   const ReadOptions& reading, Layout& layout) {
  Lines lines(text, layout.syntax.newline, offset);
  SkippedLines& skipped = layout.skipped;
  Index number = 1;
  for (std::string_view line; number <= std::max(last, reading.skip_rows) && lines.next(line);
       ++number) {
    if (number >= header.first_line && number <= header.last_line) continue;
    const LineKind kind = kind_of_line(line, layout.syntax);
    LineTally& tally = number <= reading.skip_rows                         ? skipped.by_option
                       : kind == LineKind::blank                           ? skipped.blank
                       : kind == LineKind::empty_row                       ? skipped.empty_rows
                       : kind == LineKind::comment                         ? skipped.comments
                       : header.last_line > 0 && number > header.last_line ? skipped.units
                                                                           : skipped.title;
    tally.add(number, line);
  }
  layout.data_offset = lines.offset();
  layout.data_line = number;
}

void describe_columns(const Path& path, const Header& header, std::span<const HeadRow> data,
                      const ReadOptions& reading, Layout& layout) {
  layout.names = header.names;
  if (!std::ranges::all_of(layout.names, is_utf8)) {
    fail(Fault::data,
         "{}, line {}: the header is not UTF-8 text; name the file's encoding, as in --encoding "
         "LATIN1",
         path.string(), header.first_line);
  }
  layout.has_header = !layout.names.empty();
  for (std::size_t c = 0; !layout.has_header && c < header.width; ++c) {
    layout.names.push_back(fmt::format("column{}", c + 1));
  }
  layout.numerals = choose_numerals(path, data, layout.syntax.delimiter, reading.decimal);
  const std::vector<Names> marks = marks_by_column(reading.missing, layout.names);
  for (std::size_t c = 0; c < layout.names.size(); ++c) {
    layout.contents.push_back(content_of(data, c, MissingMarks(marks[c]), reading.date_format));
    layout.syntax.numeric.push_back(layout.contents[c] == Content::numbers);
  }
}

}  // namespace

Layout detect_layout(TextBytes& text, const ReadOptions& reading) {
  const Path& path = text.path();
  const std::string start = text.head();
  Layout layout;
  Syntax& syntax = layout.syntax;
  syntax.comment = reading.comment;
  if (std::ranges::count(start, '\r') > 2 * std::ranges::count(start, '\n')) syntax.newline = '\r';
  layout.skipped.footer.count = text.drop_last_lines(reading.skip_footer, syntax.newline);

  const MissingMarks marks = marks_of_any_column(reading.missing);
  const Index offset = std::ssize(start) - std::ssize(without_bom(start));
  Head head = read_head(text, syntax, offset, reading);
  const std::string named_line = reading.header_line > 0 ? uncomment_header(head[0], syntax) : "";
  char delimiter = reading.delimiter != 0
                       ? reading.delimiter
                       : choose_delimiter(head, syntax, marks, reading.date_format);
  const bool commas_are_decimal = reading.delimiter == 0 && reading.decimal == ',';
  if (commas_are_decimal && delimiter == ',' && start.find('"') == std::string::npos)
    delimiter = ';';
  syntax.delimiter = delimiter;
  const std::vector<HeadRow> rows = rows_of(head, syntax, marks);
  if (rows.empty()) refuse_as_empty(path, head, reading);
  if (delimiter == ',' && reading.delimiter == 0) refuse_if_one_column_or_two(path, rows);

  Header header =
      find_header(path, head, rows, syntax, reading.header_line, !reading.lists_settings);
  if (!reading.comment && named_line.starts_with('%')) {  // the % may belong to the first name
    const Names whole = make_row(named_line, delimiter, marks).cells;
    if (whole.size() == header.width) header.names = whole;
  }
  pass_preamble(text, offset, header.end > 0 ? head[header.end - 1].number : 0, header, reading,
                layout);
  const std::span<const HeadRow> data = std::span(rows).subspan(header.first_row);
  layout.first_row_line = data.empty() ? layout.data_line : head[data[0].first_line].number;
  layout.plain_line = header.plain_line;
  describe_columns(path, header, data, reading, layout);
  return layout;
}

}  // namespace shardgp::csv
