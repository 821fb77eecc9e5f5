#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shardgp {

using Names = std::vector<std::string>;

std::string_view trim(std::string_view text);
/// Text that is copied from a web page has these in place of spaces.
constexpr std::string_view no_break_space = "\u00A0";
/// Trims those too.
std::string_view trim_pasted(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lowercase(std::string_view text);
/// Unicode's form for comparing: in one letter case, and with one encoding of each accent.
std::string folded(std::string_view text);
bool is_utf8(std::string_view text);
std::string join(const Names& items, std::string_view separator = ", ");

/// Splits at commas and trims. Double quotes protect a comma; `join_list` is the inverse.
Names split_list(std::string_view text);
std::string join_list(const Names& items);

/// In double quotes, with those inside doubled.
std::string in_quotes(std::string_view text);
/// The reverse, for the text between the outer quotes: each doubled quote becomes one.
std::string unescape_quotes(std::string_view inside);

/// Users' text for a message: in single quotes, shortened, without control characters.
std::string shown(std::string_view text);

/// Such as "120 MiB" or "1.5 GiB".
std::string size_text(double bytes);

/// The whole of `text` as a number, which may be NaN or infinite.
std::optional<double> parse_number(std::string_view text);
/// False unless the text is just that many numbers, with one delimiter between each two.
bool parse_numbers(std::string_view text, char delimiter, std::span<double> values);

/// The whole of `text` as an integer. `1e6` is one.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// true/false, yes/no, on/off or 1/0.
std::optional<bool> parse_flag(std::string_view text);

/// The position of a column given by name (exactly, or else in any letter case) or, if
/// `numbers`, by its number counted from 1.
std::optional<std::size_t> find_name(const Names& names, std::string_view wanted, bool numbers);

/// For a message about an unknown `word`: " (did you mean 'kernel'?)", if one of the `known` words
/// differs from it by a likely typing error, and otherwise nothing. `prefix` goes before that word.
std::string did_you_mean(std::string_view word, const Names& known, std::string_view prefix = "");

/// The first few names, for a message.
std::string some_of(const Names& names);

}  // namespace shardgp
