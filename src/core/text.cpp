#include "core/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace shardgp {

namespace {

// Returns how many insertions, deletions, replacements and swaps of adjacent characters are needed
// to turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view trim_pasted(std::string_view text) {
  for (text = trim(text); text.starts_with(no_break_space);)
    text = trim(text.substr(no_break_space.size()));
  while (text.ends_with(no_break_space))
    text = trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string folded(std::string_view text) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD));
  const std::unique_ptr<void, decltype(&std::free)> owner(result, std::free);
  return length < 0 ? std::string(text) : std::string(result, result + length);
}

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), nullptr, 0, {}) >= 0;
}

std::string join(const Names& items, std::string_view separator) {
  std::string result;
  for (const std::string& item : items) {
    if (&item != items.data()) result += separator;
    result += item;
  }
  return result;
}

Names split_list(std::string_view text) {
  Names items;
  std::string item;
  bool quoted = false;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == ',' && !quoted)) {
      if (!trim(item).empty()) items.emplace_back(trim(item));
      item.clear();
    } else if (text[i] != '"') {
      item += text[i];
    } else if (quoted && text.substr(i).starts_with("\"\"")) {
      item += text[i++];
    } else {
      quoted = !quoted;
    }
  }
  return items;
}

std::string join_list(const Names& items) {
  Names safe = items;
  for (std::string& item : safe) {
    if (item.find_first_of(",\"") != std::string::npos) item = in_quotes(item);
  }
  return join(safe, ",");
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

std::string unescape_quotes(std::string_view inside) {
  std::string text;
  for (std::size_t i = 0; i < inside.size(); i += inside.substr(i).starts_with("\"\"") ? 2 : 1) {
    text += inside[i];
  }
  return text;
}

std::string shown(std::string_view text) {
  std::size_t longest = 60;
  // Cut between characters. In UTF-8, bytes of the form 10xxxxxx continue a character.
  while (longest > 57 && longest < text.size() && (text[longest] & 0xC0) == 0x80) --longest;
  std::string result(text.substr(0, longest));
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return fmt::format("'{}{}'", result, text.size() > longest ? "..." : "");
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./").find(static_cast<char>(c)) < 4;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string percent(double share) {
  if (std::isnan(share)) return "an undefined share";
  const double margin = 100 * std::min(std::abs(share), std::abs(1 - share));
  if (share > 0 && share < 1e-8) return "less than 0.000001%";
  const double decimals = margin > 0 ? std::clamp(std::ceil(-std::log10(margin)), 1.0, 6.0) : 1;
  return fmt::format("{:.{}f}%", 100 * share, static_cast<int>(decimals));
}

std::string number_text(double value, int digits) {
  if (std::isnan(value)) return "undefined";
  const bool is_whole = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e7;
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
}

std::string size_text(double bytes) {
  return bytes < 0x1p30 ? fmt::format("{:.0f} MiB", bytes / 0x1p20)
                        : fmt::format("{:.1f} GiB", bytes / 0x1p30);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return std::nullopt;
  return value;
}

bool parse_numbers(std::string_view text, char delimiter, std::span<double> values) {
  const char* at = text.data();
  const char* end = at + text.size();
  for (double& value : values) {
    if (&value != values.data() && (at == end || *at++ != delimiter)) return false;
    const auto result = fast_float::from_chars(at, end, value);
    if (result.ec != std::errc()) return false;
    at = result.ptr;
  }
  return at == end;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t exact = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, exact);
  if (result.ec == std::errc() && result.ptr == end) return exact;
  const auto value = parse_number(text);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p62) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = lowercase(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

std::optional<std::size_t> find_name(const Names& names, std::string_view wanted, bool numbers) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    const auto alike = [plain = folded(wanted)](const auto& n) { return folded(n) == plain; };
    if (std::ranges::count_if(names, alike) == 1) found = std::ranges::find_if(names, alike);
  }
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  const auto number = numbers ? parse_integer(wanted) : std::nullopt;
  if (!number || *number < 1 || *number > std::ssize(names)) return std::nullopt;
  return static_cast<std::size_t>(*number - 1);
}

std::string did_you_mean(std::string_view word, const Names& known, std::string_view prefix) {
  constexpr std::size_t longest = 100;
  if (word.size() > longest) return "";
  const std::string typed = folded(word);
  std::size_t least = std::min<std::size_t>(3, (typed.size() + 1) / 3) + 1;
  const std::string* nearest = nullptr;
  for (const std::string& name : known) {
    if (name.size() > typed.size() + longest) continue;
    const std::string candidate = folded(name);
    const bool is_cut_short = typed.size() >= 4 && candidate.starts_with(typed);
    const std::size_t distance = is_cut_short ? 1 : edit_distance(typed, candidate);
    if (distance >= least) continue;
    least = distance;
    nearest = &name;
  }
  return nearest == nullptr
             ? ""
             : fmt::format(" (did you mean {}?)", shown(std::string(prefix) + *nearest));
}

std::string some_of(const Names& names) {
  constexpr std::size_t most = 20;
  Names first;
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) first.push_back(shown(names[i]));
  if (names.size() > most) first.push_back(fmt::format("and {} more", names.size() - most));
  return join(first);
}

}  // namespace shardgp
