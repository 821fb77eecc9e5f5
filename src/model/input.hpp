#pragma once

#include <cassert>
#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// One of the user's input columns, and the model's features that it becomes.
struct Input {
  enum class Kind { number, date, category };

  std::string column;
  Kind kind = Kind::number;
  Names levels;     ///< a category's levels; each becomes one feature that is 0 or 1
  Index first = 0;  ///< the index of this input's first feature

  [[nodiscard]] bool is_category() const { return kind == Kind::category; }
  [[nodiscard]] Index width() const { return is_category() ? std::ssize(levels) : 1; }

  /// Writes one row's value of this input into that row's `features`, which start as zeros. The
  /// value of a category is the position of its level.
  void encode(double value, double* features) const {
    assert(!is_category() || (value >= 0 && value < static_cast<double>(width())));
    if (is_category()) {
      features[first + static_cast<Index>(value)] = 1;
    } else {
      features[first] = value;
    }
  }

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("column", self.column);
    field("kind", self.kind);
    field("levels", self.levels);
    field("first", self.first);
  }
};

inline Names names_of(const std::vector<Input>& inputs) {
  Names names;
  for (const Input& input : inputs) names.push_back(input.column);
  return names;
}

/// Records which rows of the training table were left out of training.
struct RowUsage {
  Index table_rows = 0;
  Index dropped = 0;   ///< the number of rows dropped because they have missing values
  Index held_out = 0;  ///< the number of rows held out; `seed` chooses them from the whole table
  Index seed = 0;
  Names missing;  ///< the missing-value markers that the user named

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("table_rows", self.table_rows);
    field("dropped", self.dropped);
    field("held_out", self.held_out);
    field("seed", self.seed);
    field("missing", self.missing);
  }
};

}  // namespace shardgp
