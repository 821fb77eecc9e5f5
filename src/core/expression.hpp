#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/text.hpp"

namespace shardgp {

/// A parsed `--kernel` or `--likelihood`:
///
///     sum     = product { "+" product }
///     product = factor { "*" factor }
///     factor  = "(" sum ")" | name [ "(" [ key "=" value { "," key "=" value } ] ")" ]
///     value   = word | "[" word { "," word } "]"
///
/// Every error message points at the offending place in the text, even if the error is found after
/// parsing.
class Expression {
 public:
  static constexpr int max_depth = 16;
  static constexpr int max_names = 64;

  enum class Kind { call, sum, product };

  /// Parses `text`. Error messages call it by the name `option`, such as `--kernel`.
  static Expression parse(const std::string& option, const std::string& text);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::vector<Expression>& parts() const { return parts_; }
  /// Returns the name of a call, in lower case and with each `_` replaced by `-`.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Returns the row of `table` that has this call's name. Throws if there is no such row, or if
  /// the call has an argument that is not in that row's comma-separated `keys`.
  template <class Table>
  [[nodiscard]] const auto& look_up(const Table& table) const {
    Names known;
    for (const auto& row : table) {
      if (row.name == name_) {
        accept_only(split_list(row.keys));
        return row;
      }
      known.emplace_back(row.name);
    }
    refuse("unknown name " + shown(name_) + did_you_mean(name_, known) + "; choose from " +
           join(known));
  }

  [[nodiscard]] bool has(const std::string& key) const { return find(key) != nullptr; }
  /// These return the argument `key`, or an empty result if it was not given. They throw if its
  /// value is of the wrong kind or out of range.
  [[nodiscard]] Names words(const std::string& key) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& key) const;
  [[nodiscard]] std::vector<double> positives(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> word(const std::string& key) const;
  [[nodiscard]] std::optional<double> positive(const std::string& key) const;
  [[nodiscard]] std::optional<int> count(const std::string& key, int most) const;
  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;

  /// Throws an error that points at the argument `key`, or at this expression if it has no such
  /// argument.
  [[noreturn]] void refuse(const std::string& cause, const std::string& key = "") const;

  /// Returns a copy of this expression with the argument `key` removed from every call.
  [[nodiscard]] Expression without(const std::string& key) const;

  /// Returns the expression in a standard form, without spaces or redundant brackets, so that two
  /// texts can be compared for meaning.
  [[nodiscard]] std::string canonical() const;

 private:
  class Parser;
  struct Source {
    std::string option;
    std::string text;
    [[noreturn]] void refuse(const std::string& cause, std::size_t position) const;
  };
  struct Argument {
    std::string key;
    Names values;
    std::size_t position = 0;
  };

  [[nodiscard]] const Argument* find(const std::string& key) const;
  void accept_only(const Names& keys) const;

  std::shared_ptr<const Source> source_;
  std::size_t position_ = 0;
  Kind kind_ = Kind::call;
  std::string name_;
  std::vector<Argument> arguments_;
  std::vector<Expression> parts_;
};

}  // namespace shardgp
