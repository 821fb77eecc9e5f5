#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace shardgp::plot {

struct Tick {
  double at;
  std::string text;
};

struct Axis {
  std::string label;
  bool log = false;
  std::optional<double> low = {};  ///< by default, the ends are a little beyond the data
  std::optional<double> high = {};
  std::vector<Tick> ticks = {};  ///< by default, round numbers
};

/// Returns an axis with one labelled tick for each of `names`, at 0, 1, 2 and so on.
Axis named_axis(std::string label, const std::vector<std::string>& names);

/// An axis fitted to its data.
class Scale {
 public:
  explicit Scale(Axis axis) : axis_(std::move(axis)) {}

  /// Returns false for values that are not finite or, on a log axis, not positive.
  [[nodiscard]] bool can_show(double value) const { return std::isfinite(straighten(value)); }
  void include(double value);
  /// Includes all values of another scale of the same kind.
  void include(const Scale& other) {
    least_ = std::min(least_, other.least_);
    most_ = std::max(most_, other.most_);
  }

  /// Returns where `value` lies on the axis: 0 at the low end and 1 at the high end.
  [[nodiscard]] double position(double value) const;
  /// Returns the ticks between the two ends. There are about `wanted` of them, unless the axis has
  /// its own.
  [[nodiscard]] std::vector<Tick> ticks(int wanted) const;
  [[nodiscard]] const std::string& label() const { return axis_.label; }

 private:
  [[nodiscard]] double straighten(double value) const {
    return axis_.log ? std::log10(value) : value;
  }
  [[nodiscard]] std::pair<double, double> ends() const;

  Axis axis_;
  double least_ = INFINITY;  // On a log axis, this and `most_` are logarithms.
  double most_ = -INFINITY;
};

}  // namespace shardgp::plot
