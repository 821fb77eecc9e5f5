#include "binary/python_text.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>

namespace shardgp {
namespace {

// Python's raw-unicode-escape is Latin-1, with \uXXXX and \UXXXXXXXX for other characters.
std::string from_raw_unicode(std::string_view text) {
  std::vector<std::int32_t> points;
  while (!text.empty()) {
    const std::size_t digits = text.starts_with("\\u") ? 4 : text.starts_with("\\U") ? 8 : 0;
    const bool is_escape = digits > 0 && text.size() >= 2 + digits;
    std::int32_t& point = points.emplace_back(text[0] & 0xFF);
    if (is_escape) std::from_chars(text.data() + 2, text.data() + 2 + digits, point, 16);
    text.remove_prefix(is_escape ? 2 + digits : 1);
  }
  return from_code_points(points);
}

}  // namespace

std::string from_code_points(std::span<const std::int32_t> points) {
  std::string text;
  for (const std::int32_t point : points) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size =
        utf8proc_encode_char(utf8proc_codepoint_valid(point) ? point : 0xFFFD, bytes.data());
    text.append(bytes.begin(), bytes.begin() + size);
  }
  return text;
}

std::string from_latin1(std::string_view text) {
  std::vector<std::int32_t> points;
  for (const char c : text) points.push_back(c & 0xFF);
  return from_code_points(points);
}

Names pickled_names(std::string_view pickle) {
  Names names;
  while (!pickle.empty() && pickle[0] != '.') {
    const char operation = pickle[0];
    pickle.remove_prefix(1);
    // These operations only build lists and tuples. Each of the others takes one line.
    if (std::string_view("(lat").find(operation) != std::string_view::npos) continue;
    const std::size_t end = pickle.find('\n');
    if (end == std::string_view::npos) return {};
    const std::string_view line = pickle.substr(0, end);
    pickle.remove_prefix(end + 1);
    if (operation == 'V') {
      names.push_back(from_raw_unicode(line));
    } else if (operation == 'I' || operation == 'L' || operation == 'F') {
      names.emplace_back(line.substr(0, line.find('L')));
    } else if (operation != 'p') {
      return {};
    }
  }
  return names;
}

}  // namespace shardgp
