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
  Names levels;     ///< of a category; each has a feature that is 0 or 1
  Index first = 0;  ///< its first feature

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

/// What became of the training table's rows.
struct RowUsage {
  Index table_rows = 0;
  Index dropped = 0;   ///< for their missing values
  Index held_out = 0;  ///< chosen among all of the table's rows, by `seed`
  Index seed = 0;
  Names missing;  ///< the user's own marks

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
