#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/text.hpp"

namespace shardgp {

/// The text of one option, with methods that parse it as each type. Their errors name the option,
/// its value and the rule that the value breaks.
class OptionValue {
 public:
  static constexpr std::int64_t unlimited = std::int64_t{1} << 62;

  OptionValue(std::string name, std::string text)
      : name_(std::move(name)), text_(std::move(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Names list() const { return split_list(text_); }
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most = unlimited) const;
  /// Parses a number that is above 0 and at most `most`. With `zero`, 0 is allowed too.
  [[nodiscard]] double number(double most, bool zero = false) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string choice(const Names& allowed) const;
  [[nodiscard]] Names choices(const Names& allowed) const;
  /// Parses a duration such as 90s, 10m, 2h, 1d, 1h30m or [days-]hours:minutes:seconds.
  [[nodiscard]] double seconds() const;
  /// Parses a size such as 128M or 2G. The units are powers of 1024.
  [[nodiscard]] std::int64_t bytes() const;

  /// Returns nothing if the text is "auto" or "none", and otherwise the result of the method
  /// `read`.
  template <class T, class... Rules, class... Given>
  [[nodiscard]] std::optional<T> unless_auto(T (OptionValue::*read)(Rules...) const,
                                             Given... rules) const {
    const std::string word = lowercase(text_);
    if (word == "auto" || word == "none") return std::nullopt;
    return (this->*read)(rules...);
  }

  [[nodiscard]] std::optional<std::int64_t> integer_or_auto(std::int64_t least,
                                                            std::int64_t most = unlimited) const {
    return unless_auto(&OptionValue::integer, least, most);
  }
  [[nodiscard]] std::optional<double> number_or_auto(double most, bool zero = false) const {
    return unless_auto(&OptionValue::number, most, zero);
  }

  [[noreturn]] void refuse(const std::string& rule) const;

 private:
  std::string name_;
  std::string text_;
};

}  // namespace shardgp
