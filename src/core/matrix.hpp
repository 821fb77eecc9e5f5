#pragma once

#include <Eigen/Core>
#include <boost/align/aligned_allocator.hpp>
#include <span>
#include <vector>

namespace shardgp {

using Index = Eigen::Index;
static_assert(sizeof(Index) == 8, "row counts are 64-bit");

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// Views of contiguous, column-major memory. They do not own it, and are passed by value.
using View = Eigen::Map<Matrix>;
struct ConstView : Eigen::Map<const Matrix> {
  using Base = Eigen::Map<const Matrix>;
  ConstView(const double* data, Index rows, Index cols) : Base(data, rows, cols) {}
  // NOLINTBEGIN(google-explicit-constructor): converts like a span
  ConstView(const Matrix& a) : Base(a.data(), a.rows(), a.cols()) {}
  ConstView(const Vector& a) : Base(a.data(), a.rows(), 1) {}
  ConstView(const View& a) : Base(a.data(), a.rows(), a.cols()) {}
  // NOLINTEND(google-explicit-constructor)
};

template <class Dense>
View view(Dense& a) {
  return {a.data(), a.rows(), a.cols()};
}

inline View columns(View a, Index first, Index count) {
  return {a.data() + first * a.rows(), a.rows(), count};
}
inline ConstView columns(const ConstView& a, Index first, Index count) {
  return {a.data() + first * a.rows(), a.rows(), count};
}

template <class Dense>
auto elements(Dense&& a) {
  return std::span(a.data(), static_cast<std::size_t>(a.size()));
}

/// A vector whose memory is aligned to a cache line.
template <class T>
using Aligned = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

/// A matrix whose shape changes from tile to tile, and whose memory only ever grows.
class Buffer {
 public:
  /// Resizes the matrix and returns a view of it. The contents are unspecified afterwards, unless
  /// the only change is to drop trailing columns.
  View shape(Index rows, Index cols = 1) {
    if (rows * cols > std::ssize(memory_)) {
      memory_ = Aligned<double>();  // Free first, so that both blocks are never held at once.
      memory_.resize(rows * cols);
    }
    rows_ = rows;
    cols_ = cols;
    return **this;
  }
  View zeros(Index rows, Index cols = 1) {
    shape(rows, cols).setZero();
    return **this;
  }
  View operator*() { return {memory_.data(), rows_, cols_}; }
  ConstView operator*() const { return {memory_.data(), rows_, cols_}; }
  double& operator()(Index row, Index col = 0) { return memory_[row + col * rows_]; }
  double operator()(Index row, Index col = 0) const { return memory_[row + col * rows_]; }

 private:
  Aligned<double> memory_;
  Index rows_ = 0;
  Index cols_ = 0;
};

}  // namespace shardgp
