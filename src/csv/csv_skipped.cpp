#include "csv/csv_skipped.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace shardgp::csv {

void LineTally::add(Index line, std::string_view text) {
  if (count++ > 0) return;
  first = line;
  start = {};
  text.copy(start.data(), start.size() - 1);
}

void LineTally::append(const LineTally& later, Index base) {
  if (count == 0) {
    first = base + later.first;
    start = later.start;
  }
  count += later.count;
}

std::string LineTally::example() const {
  std::string text = shown(start.data());
  // A line that is skipped need not be UTF-8, but a message must be.
  if (!is_utf8(text))
    std::ranges::replace_if(
        text, [](unsigned char c) { return c >= 0x80; }, '?');
  return text;
}

std::string SkippedLines::notice(const Path& path) const {
  Names parts;
  Index total = 0;
  const auto name = [&](const LineTally& lines, const char* noun, const char* rest, bool quotes) {
    if (lines.count == 0) return;
    total += lines.count;
    const bool one = lines.count == 1;
    parts.push_back(fmt::format("{} {}{}{} ({}line {}{})", lines.count, noun, one ? "" : "s", rest,
                                one ? "" : "from ", lines.first,
                                quotes ? ", " + lines.example() : ""));
  };
  name(by_option, "line", " for --skip-rows", false);
  name(title, "title line", "", true);
  name(units, "line", " of units", true);
  name(comments, "comment", "", false);
  name(empty_rows, "empty row", "", false);
  name(blank, "blank line", "", false);
  name(footer, "footer line", "", false);
  if (total == 0) return {};
  return fmt::format("Skipped {} line{} of {}: {}.", total, total == 1 ? "" : "s", path.string(),
                     join(parts));
}

bool is_labelled_as_summary(std::string_view line, char delimiter) {
  while (!line.empty() && (line[0] == delimiter || line[0] == ' ' || line[0] == '"'))
    line.remove_prefix(1);
  // This runs for every row, so most are dismissed by their first letter.
  const int initial = line.empty() ? 0 : line[0] | ('a' - 'A');
  if (initial != 't' && initial != 'g' && initial != 's' && initial != 'm' && initial != 'a')
    return false;
  constexpr auto labels = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "subtotal", "sum", "mean", "average"});
  const auto same_letter = [](char a, char b) { return a == b || a == b - 'A' + 'a'; };
  return std::ranges::any_of(labels, [&](std::string_view label) {
    if (!std::ranges::equal(label, line.substr(0, label.size()), same_letter)) return false;
    const char next = line.size() > label.size() ? line[label.size()] : delimiter;
    return next == delimiter || next == ' ' || next == ':' || next == '"';
  });
}

}  // namespace shardgp::csv
