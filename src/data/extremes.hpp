#pragma once

#include <array>
#include <cmath>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// The lowest and highest values of a column. They show undeclared marks for a missing value, such
/// as −9999, and single absurd values.
class Extremes {
 public:
  void add(double value) {
    lowest_.add(value, 1);
    highest_.add(-value, 1);
  }
  void merge(const Extremes& other);

  /// Returns a warning for each end of the column at which the value is suspicious.
  [[nodiscard]] Names warnings(const std::string& column) const;

 private:
  // The three smallest distinct values, in ascending order, and how often each occurs.
  struct End {
    std::array<double, 3> values = {INFINITY, INFINITY, INFINITY};
    std::array<Index, 3> counts = {};

    void add(double value, Index count) {
      if (value <= values.back()) insert(value, count);
    }
    void insert(double value, Index count);
  };

  End lowest_;
  End highest_;  // of the negated values
};

}  // namespace shardgp
