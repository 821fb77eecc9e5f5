#pragma once

#include <cmath>

#include "core/matrix.hpp"

namespace shardgp {

/// Sums that do not depend on the order of their terms, and so not on the ranks or the threads.
///
/// Each term is rounded to a multiple of 2⁻⁴⁴, and split into three whole numbers, which float64
/// adds without error. That holds for up to 2³² terms whose sizes add up to less than 2⁵³. Beyond
/// that the sums are still accurate, but depend on the order.
class ExactSums {
 public:
  explicit ExactSums(Index count) : parts_(Matrix::Zero(3, count)) {}

  void add(Index which, double term) {
    for (double& part : parts_.col(which)) {
      const double whole = std::rint(term);
      part += whole;
      term = (term - whole) * base;
    }
  }
  void merge(const ExactSums& other) { parts_ += other.parts_; }

  /// Returns the numbers to sum over the ranks.
  [[nodiscard]] std::span<double> parts() { return elements(parts_); }
  [[nodiscard]] Vector totals() const {
    return parts_.row(0) + (parts_.row(1) + parts_.row(2) / base) / base;
  }

 private:
  static constexpr double base = 0x1p22;

  Matrix parts_;
};

}  // namespace shardgp
