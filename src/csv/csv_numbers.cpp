#include "csv/csv_numbers.hpp"

#include <algorithm>

namespace shardgp::csv {
namespace {

char other_than(char mark) { return mark == '.' ? ',' : '.'; }

// Returns whether `mark` separates the integer part of `text` into groups of three digits.
bool is_grouped(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  text = text.substr(0, text.find(other_than(mark)));
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_between = (text.size() - i) % 4 == 0;
    if (is_between ? text[i] != mark : text[i] < '0' || text[i] > '9') return false;
  }
  return true;
}

// Returns whether the cell is like 1,234, in which `mark` could be the decimal mark or could
// separate thousands.
bool is_ambiguous(std::string_view cell, char mark) {
  return is_grouped(cell, mark) && std::ranges::count(cell, mark) == 1 &&
         cell.find(other_than(mark)) == std::string::npos;
}

}  // namespace

std::optional<double> Numerals::read(std::string_view cell) const {
  if (decimal == '.') {
    if (const auto plain = parse_number(cell)) return plain;
  }
  constexpr std::string_view minus = "\u2212";
  std::string text(cell.starts_with(minus) ? cell.substr(minus.size() - 1) : cell);
  if (cell.starts_with(minus)) text[0] = '-';
  const char mark = either && text.find('.') == std::string::npos ? ',' : decimal;
  if (const char group = other_than(mark); text.find(group) != std::string::npos) {
    if (!is_grouped(text, group) || (is_ambiguous(text, group) && !declared) ||
        text.rfind(group) > text.find(mark))
      return std::nullopt;
    std::erase(text, group);
  }
  std::ranges::replace(text, mark, '.');
  if (const auto d = text.find_first_of("dD"); d != std::string::npos && text.find('.') < d)
    text[d] = 'e';
  return parse_number(text);
}

bool could_be_number(std::string_view cell) {
  return Numerals{'.'}.read(cell) || Numerals{','}.read(cell);
}

std::optional<Numerals> detect_numerals(const Names& cells, char delimiter, std::string& doubtful) {
  int points = 0;
  int commas = 0;
  Names unclear;
  bool has_hundreds = false;
  for (const std::string& cell : cells) {
    const bool with_point = Numerals{'.'}.read(cell).has_value();
    const bool with_comma = Numerals{','}.read(cell).has_value();
    if (is_ambiguous(cell, ',') || is_ambiguous(cell, '.')) {
      unclear.push_back(cell);
    } else if (with_point != with_comma) {
      ++(with_point ? points : commas);
    } else {
      has_hundreds = has_hundreds || (with_point && cell.size() == 3);
    }
  }
  if (points + commas > 0) return Numerals{commas > points ? ',' : '.'};
  // Semicolons come with decimal commas, and all other delimiters with points.
  const char unusual = delimiter == ';' ? '.' : ',';
  const auto odd = std::ranges::find_if(
      unclear, [&](const auto& c) { return c.find(unusual) != std::string::npos; });
  if (odd == unclear.end()) return Numerals{'.', delimiter == ';'};
  const auto has_comma = [](const std::string& cell) {
    return cell.find(',') != std::string::npos;
  };
  if (!has_hundreds && std::ranges::none_of(unclear, has_comma)) return Numerals{'.'};
  doubtful = *odd;
  return std::nullopt;
}

}  // namespace shardgp::csv
