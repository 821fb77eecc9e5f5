#pragma once

#include <algorithm>

#include "csv/csv_records.hpp"
#include "sources/source.hpp"

/// The first lines of a text table, from which its layout is detected.
namespace shardgp::csv {

struct HeadLine {
  std::string text;
  Index offset;
  Index number;
};

/// The final entry is not a line: it only marks where the lines end.
using Head = std::vector<HeadLine>;

/// A record from the first lines of the file (its head), split with one candidate delimiter.
struct HeadRow {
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
  /// Returns the number of cells, not counting empty ones at the end.
  [[nodiscard]] std::size_t width() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

/// Reads the first few hundred lines from byte `offset` on, except those that the options skip. Of
/// the comments that open the file, only the last few are kept.
Head read_head(TextBytes& text, const Syntax& syntax, Index offset, const ReadOptions& reading);

HeadRow make_row(std::string_view record, char delimiter, const MissingMarks& marks);
std::vector<HeadRow> rows_of(const Head& head, const Syntax& syntax, const MissingMarks& marks);

/// Returns the second half of the rows, which is safely past any title and header.
inline std::span<const HeadRow> body_of(const std::vector<HeadRow>& rows) {
  return std::span(rows).subspan(rows.size() / 2);
}

}  // namespace shardgp::csv
