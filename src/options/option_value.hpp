#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/text.hpp"

namespace shardgp {

/// The text of one option, read as the type that it should have. An error gives the option, its
/// value and the rule.
class OptionValue {
 public:
  static constexpr std::int64_t unlimited = std::int64_t{1} << 62;

  OptionValue(std::string name, std::string text)
      : name_(std::move(name)), text_(std::move(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Names list() const { return split_list(text_); }
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most = unlimited) const;
  /// Above 0, or with `zero` at least 0.
  [[nodiscard]] double number(double most, bool zero = false) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string choice(const Names& allowed) const;
  [[nodiscard]] Names choices(const Names& allowed) const;
  /// 90s, 10m, 2h, 1d, 1h30m or [days-]hours:minutes:seconds
  [[nodiscard]] double seconds() const;
  /// 128M, 2G, …, in powers of 1024
  [[nodiscard]] std::int64_t bytes() const;

  /// Empty for "auto" or "none", and otherwise what the method `read` gives.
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
