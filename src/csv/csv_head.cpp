#include "csv/csv_head.hpp"

#include "csv/csv_numbers.hpp"

namespace shardgp::csv {

Head read_head(TextBytes& text, const Syntax& syntax, Index offset, const ReadOptions& reading) {
  constexpr std::size_t opening_lines = 5;
  const Index header = reading.header_line.value_or(0);
  Lines lines(text, syntax.newline, offset);
  Head head;
  Index kept = 0;
  Index bytes = 0;
  Index number = 1;
  for (std::string_view line; lines.next(line); ++number, offset = lines.offset()) {
    if (number != header && number <= std::max(header, reading.skip_rows)) continue;
    const Index wanted = bytes < longest_record / 4 ? head_rows : bytes < longest_record ? 10 : 3;
    const bool filler = number != header && kind_of_line(line, syntax) != LineKind::record;
    if (kept >= wanted || (filler && bytes > longest_record) || head.size() >= 100 * head_rows)
      break;
    if (kept == 0 && trim(line).empty()) continue;
    if (kept == 0 && head.size() == opening_lines) head.erase(head.begin());
    if (!filler) ++kept;
    head.push_back({std::string(line), offset, number});
    bytes += kept > 0 ? std::ssize(line) : 0;
  }
  head.push_back({"", offset, number});
  return head;
}

HeadRow make_row(std::string_view record, char delimiter, const MissingMarks& marks) {
  std::vector<std::string_view> cells;
  split(record, delimiter, most_columns + 1, cells);
  HeadRow row;
  for (const std::string_view cell : cells) {
    row.cells.push_back(unescape_quotes(cell));
    const auto number = Numerals{'.'}.read(cell);
    row.numbers.push_back(number ? number : Numerals{','}.read(cell));
    row.missing.push_back(marks.has(cell));
  }
  return row;
}

std::vector<HeadRow> rows_of(const Head& head, const Syntax& syntax, const MissingMarks& marks) {
  const char delimiter = syntax.delimiter;
  std::vector<HeadRow> rows;
  for (std::size_t at = 0; at + 1 < head.size(); ++at) {
    if (kind_of_line(head[at].text, syntax) != LineKind::record) continue;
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

}  // namespace shardgp::csv
