#include "options/option_value.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/errors.hpp"

namespace shardgp {
namespace {

// Parses a non-negative number at the front of `text`, and removes it from `text`.
std::optional<double> take_number(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_number(text.substr(0, end));
  text = trim(text.substr(end));
  return number;
}

}  // namespace

void OptionValue::refuse(const std::string& rule) const {
  fail(Fault::options, "--{} must be {}, not {}", name_, rule, shown(text_));
}

std::int64_t OptionValue::integer(std::int64_t least, std::int64_t most) const {
  const auto value = parse_integer(text_);
  if (value && *value >= least && *value <= most) return *value;
  refuse(most == unlimited ? fmt::format("a whole number of at least {}", least)
                           : fmt::format("a whole number from {} to {}", least, most));
}

double OptionValue::number(double most, bool zero) const {
  const auto value = parse_number(text_);
  if (value && (*value > 0 || (zero && *value == 0)) && *value <= most) return *value;
  refuse(fmt::format("a number {} 0 and at most {}", zero ? "of at least" : "above", most));
}

bool OptionValue::flag() const {
  if (const auto value = parse_flag(text_)) return *value;
  refuse("true or false");
}

std::string OptionValue::choice(const Names& allowed) const {
  std::string word = lowercase(text_);
  if (std::ranges::count(allowed, word) == 0) {
    fail(Fault::options, "--{} must be one of {}, not {}{}", name_, join(allowed), shown(text_),
         did_you_mean(text_, allowed));
  }
  return word;
}

Names OptionValue::choices(const Names& allowed) const {
  Names words = list();
  for (std::string& word : words) word = OptionValue(name_, word).choice(allowed);
  return words;
}

double OptionValue::seconds() const {
  constexpr std::array<std::pair<std::string_view, double>, 5> units = {
      {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}}};
  std::string text = folded(text_);
  if (std::ranges::count(text, ':') == 2) {
    std::ranges::replace(text, '-', 'd');
    text[text.find(':')] = 'h';
    text[text.find(':')] = 'm';
    text += 's';
  }
  double total = 0;
  for (std::string_view rest = text; !rest.empty() && total >= 0;) {
    const auto number = take_number(rest);
    const auto* unit =
        std::ranges::find_if(units, [&](auto u) { return rest.starts_with(u.first); });
    total = number && unit != units.end() ? total + *number * unit->second : -1;
    if (total >= 0) rest = trim(rest.substr(unit->first.size()));
  }
  if (total <= 0) refuse("a duration such as 90s, 10m, 2h or 01:30:00");
  return total;
}

std::int64_t OptionValue::bytes() const {
  const std::string text = folded(text_);
  std::string_view rest = text;
  const auto number = take_number(rest);
  const std::size_t power =
      rest.empty() ? std::string_view::npos : std::string_view("kmgt").find(rest[0]);
  const bool known = power != std::string_view::npos &&
                     (rest.size() == 1 || rest.substr(1) == "b" || rest.substr(1) == "ib");
  const double size = number && known ? *number * std::pow(1024, power + 1) : 0;
  if (size < 1 || size > 0x1p60) refuse("a size with its unit, such as 512M or 2G");
  return static_cast<std::int64_t>(size);
}

}  // namespace shardgp
