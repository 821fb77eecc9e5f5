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
/// Text that is copied from a web page often has this character in place of a space.
constexpr std::string_view no_break_space = "\u00A0";
/// Trims no-break spaces as well as ordinary white space.
std::string_view trim_pasted(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lowercase(std::string_view text);
/// Returns `text` in a form for caseless comparison: case-folded, and normalised (Unicode NFKC) so
/// that each accented letter has one encoding.
std::string folded(std::string_view text);
bool is_utf8(std::string_view text);
std::string join(const Names& items, std::string_view separator = ", ");

/// Splits `text` at commas and trims each item. A comma inside double quotes does not split.
/// `join_list` is the inverse.
Names split_list(std::string_view text);
std::string join_list(const Names& items);

/// Returns `text` in double quotes, with any double quote inside it doubled.
std::string in_quotes(std::string_view text);
/// Reverses `in_quotes`, given the text between the outer quotes: each doubled quote becomes one.
std::string unescape_quotes(std::string_view inside);

/// Formats a user's text for a message: in single quotes, shortened if long, and with control
/// characters replaced by spaces.
std::string shown(std::string_view text);

/// Returns `text` as one word of a shell command, in single quotes unless it needs none.
std::string shell_word(std::string_view text);

/// Formats a count with a noun that takes an s in the plural, such as "1 row" or "2 rows".
std::string count_of(std::int64_t count, std::string_view noun);

/// Formats a share as a percentage, such as "12.5%". Shares near 0 or 1 get the further decimals
/// that they need, up to six.
std::string percent(double share);

/// Formats a number with up to `digits` significant digits, and NaN as "undefined".
std::string number_text(double value, int digits);

/// Formats a number of bytes, such as "120 MiB" or "1.5 GiB".
std::string size_text(double bytes);

/// Parses the whole of `text` as a number, which may be NaN or infinite.
std::optional<double> parse_number(std::string_view text);
/// Parses `text` into `values`. Returns false unless it holds exactly `values.size()` numbers,
/// separated by single delimiters.
bool parse_numbers(std::string_view text, char delimiter, std::span<double> values);

/// Parses the whole of `text` as an integer. Forms such as `1e6` are accepted.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Parses true/false, yes/no, on/off or 1/0, in any letter case.
std::optional<bool> parse_flag(std::string_view text);

/// Returns the position (from 0) of the column `wanted` in `names`. It tries an exact match, then a
/// unique match in any letter case, and then, if `numbers` is set, a column number counted from 1.
std::optional<std::size_t> find_name(const Names& names, std::string_view wanted, bool numbers);

/// Returns a hint such as " (did you mean 'kernel'?)" if `word` is a likely misspelling of one of
/// the `known` words, and otherwise an empty string. `prefix` is put before the suggested word.
std::string did_you_mean(std::string_view word, const Names& known, std::string_view prefix = "");

/// Lists the first few names for a message, and says how many more there are.
std::string some_of(const Names& names);

}  // namespace shardgp
