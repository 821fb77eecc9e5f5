#include "files/ini.hpp"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"

// Boost's reader is not used: it cuts `run#1` to `run` even inside quotes, keeps the quotes, fails
// on a byte-order mark, and gives no line numbers.
namespace shardgp {
namespace {

constexpr Index largest_file = Index{1} << 24;

std::string_view without_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool starts_word = i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t' ||
                             line.substr(0, i).ends_with(no_break_space);
    if (quote == 0 && starts_word && (c == '#' || c == ';')) return line.substr(0, i);
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || (c == '\'' && starts_word))) {
      quote = c;
    }
  }
  return line;
}

// Trims the items of a comma-separated list that contains no-break spaces. Such a space is kept
// inside a name, but next to a comma it is removed like any other space.
std::string with_plain_commas(std::string_view value) {
  if (value.find(no_break_space) == std::string_view::npos ||
      value.find('"') != std::string_view::npos)
    return std::string(value);
  Names items;
  boost::split(items, value, [](char c) { return c == ','; });
  for (std::string& item : items) item = std::string(trim_pasted(item));
  return join(items, ",");
}

std::string unquoted(std::string_view value) {
  if (value.size() < 2 || value.front() != value.back()) return with_plain_commas(value);
  const std::string_view inside = value.substr(1, value.size() - 2);
  if (value.front() == '\'' && inside.find('\'') == std::string_view::npos)
    return std::string(inside);
  const std::string text = unescape_quotes(inside);
  return in_quotes(text) == value ? text : with_plain_commas(value);
}

}  // namespace

std::vector<IniEntry> read_ini(const Path& path) {
  std::string content = File::for_reading(path).head(largest_file);
  if (std::ssize(content) == largest_file || content.find('\0') != std::string::npos) {
    fail(Fault::options, "{} is not a config file of UTF-8 text under 16 MiB", path.string());
  }
  std::vector<IniEntry> entries;
  std::string_view rest = without_bom(content);
  for (int number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::string_view line = trim_pasted(without_comment(rest.substr(0, end)));
    rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
    if (line.empty() || line == "\x1A" || (line.starts_with('[') && line.ends_with(']'))) continue;

    const std::string place = fmt::format("{}, line {}", path.string(), number);
    const std::size_t equals = line.find_first_of("=:");
    if (equals == std::string_view::npos) {
      fail(Fault::options, "{}: expected key = value, not {}", place, shown(line));
    }
    std::string key = lowercase(trim_pasted(line.substr(0, equals)));
    std::ranges::replace(key, '_', '-');
    while (key.starts_with('-')) key.erase(0, 1);
    entries.push_back({key, unquoted(trim_pasted(line.substr(equals + 1))), place});
  }
  return entries;
}

std::string ini_line(const std::string& key, const std::string& value) {
  const bool plain = value.find_first_of("#;\"'") == std::string::npos && trim(value) == value &&
                     value.find(no_break_space) == std::string::npos;
  return fmt::format("{} = {}\n", key, plain ? value : in_quotes(value));
}

}  // namespace shardgp
