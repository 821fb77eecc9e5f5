#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// One of the user's input columns, and the model's features that it becomes.
struct Input {
  /// A longitude and a latitude, in degrees, together become a point in space. That needs three
  /// features, so a longitude has a second one, the height above the sphere, which is 0.
  enum class Kind { number, date, category, longitude, latitude };

  std::string column;
  Kind kind = Kind::number;
  Names levels;     ///< a category's levels; each becomes one feature that is 0 or 1
  Index first = 0;  ///< the index of this input's first feature
  /// Whether some training rows lacked this input, and were kept. A number then has a second
  /// feature, which is 1 where it is missing. For a category, the last level means missing.
  bool marks_missing = false;
  double fill = 0;  ///< what takes the place of a missing number, in a model that imputes

  /// The name of the level, or of the feature, that stands for a missing value.
  static constexpr const char* missing_level = "(missing)";
  /// The value that `encode` takes for a level that is not among `levels`.
  static constexpr double unseen = -1;

  [[nodiscard]] bool is_category() const { return kind == Kind::category; }
  [[nodiscard]] Index width() const {
    return is_category() ? std::ssize(levels) : marks_missing || kind == Kind::longitude ? 2 : 1;
  }

  /// Returns whether `value` is a latitude that no place has.
  [[nodiscard]] bool is_beyond_pole(double value) const {
    return kind == Kind::latitude && std::abs(value) > 90;
  }

  /// Writes one row's value of this input into that row's `features`, which start as zeros. The
  /// value of a category is the position of its level, or `unseen`. NaN is a missing value.
  void encode(double value, double* features) const {
    double* const own = features + first;
    const bool is_missing = std::isnan(value);
    if (is_missing && marks_missing) own[width() - 1] = 1;
    if (!is_category()) {
      own[0] = is_missing ? fill : value;
    } else if (value == unseen || (is_missing && !marks_missing)) {
      // K levels are √2 apart. This point is √(2 + 2/√K) from each, so it is like one more level.
      std::fill_n(own, width(), -1 / std::sqrt(static_cast<double>(width())));
    } else if (!is_missing) {
      assert(value >= 0 && value < static_cast<double>(width()));
      own[static_cast<Index>(value)] = 1;
    }
  }

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("column", self.column);
    field("kind", self.kind);
    field("levels", self.levels);
    field("first", self.first);
    field("marks_missing", self.marks_missing);
    field("fill", self.fill);
  }
};

inline Names names_of(const std::vector<Input>& inputs) {
  Names names;
  for (const Input& input : inputs) names.push_back(input.column);
  return names;
}

/// Returns the columns of the longitude and the latitude, or nothing.
inline Names sphere_of(const std::vector<Input>& inputs) {
  Names names;
  for (const Input::Kind kind : {Input::Kind::longitude, Input::Kind::latitude}) {
    const auto found = std::ranges::find(inputs, kind, &Input::kind);
    if (found != inputs.end()) names.push_back(found->column);
  }
  return names;
}

/// Records how the rows of the training table were used.
struct RowUsage {
  Index table_rows = 0;
  Index dropped = 0;   ///< the number of rows dropped for a missing value or a weight of 0
  Index held_out = 0;  ///< the number of rows held out; `seed` chooses them from the whole table
  Index seed = 0;
  Names missing;  ///< the missing-value markers that the user named
  std::string date_format = {};
  bool imputes = false;  ///< whether missing inputs are filled in, in training and in prediction
  std::string weight_column = {};
  double mean_weight = 1;  ///< over the training rows

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("table_rows", self.table_rows);
    field("dropped", self.dropped);
    field("held_out", self.held_out);
    field("seed", self.seed);
    field("missing", self.missing);
    field("date_format", self.date_format);
    field("imputes", self.imputes);
    field("weight_column", self.weight_column);
    field("mean_weight", self.mean_weight);
  }
};

}  // namespace shardgp
