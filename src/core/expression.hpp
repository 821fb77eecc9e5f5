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
/// Every error, also one that is found later, points at its place in the text.
class Expression {
 public:
  static constexpr int max_depth = 16;
  static constexpr int max_names = 64;

  enum class Kind { call, sum, product };

  /// `option` is how messages name the text, such as `--kernel`.
  static Expression parse(const std::string& option, const std::string& text);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::vector<Expression>& parts() const { return parts_; }
  /// Of a call: in lower case, with `-` for `_`.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// The row of `table` with this call's name. Refuses other names, and keys that are not in
  /// that row's comma-separated `keys`.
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
  /// These are empty where the key was not given.
  [[nodiscard]] Names words(const std::string& key) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& key) const;
  [[nodiscard]] std::vector<double> positives(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> word(const std::string& key) const;
  [[nodiscard]] std::optional<double> positive(const std::string& key) const;
  [[nodiscard]] std::optional<int> count(const std::string& key, int most) const;
  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;

  /// Throws, pointing at the argument `key`, or without one at this expression.
  [[noreturn]] void refuse(const std::string& cause, const std::string& key = "") const;

  /// The same, as if the argument `key` were given nowhere.
  [[nodiscard]] Expression without(const std::string& key) const;

  /// Without spaces or needless brackets, for telling whether two texts mean the same.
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
