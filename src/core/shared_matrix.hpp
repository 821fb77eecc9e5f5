#pragma once

#include <memory>

#include "core/matrix.hpp"

namespace shardgp {

/// A matrix whose copies share their memory until one of them is changed. Snapshots, saved states
/// and checkpoints of a model therefore cost no m × m matrices of their own.
class SharedMatrix {
 public:
  SharedMatrix() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for its value
  SharedMatrix(Matrix value) : value_(std::make_shared<Matrix>(std::move(value))) {}

  const Matrix& operator*() const {
    static const Matrix none;
    return value_ ? *value_ : none;
  }
  const Matrix* operator->() const { return &**this; }

  /// Returns the matrix for changing, after copying it if it is shared.
  Matrix& edit() {
    if (value_.use_count() != 1) value_ = std::make_shared<Matrix>(**this);
    return *value_;
  }
  /// Returns a matrix of the given shape for writing. Its contents are unspecified.
  Matrix& overwrite(Index rows, Index cols) {
    if (value_.use_count() != 1) value_ = std::make_shared<Matrix>();
    value_->resize(rows, cols);
    return *value_;
  }

  friend bool operator==(const SharedMatrix& a, const SharedMatrix& b) { return *a == *b; }

 private:
  std::shared_ptr<Matrix> value_;
};

}  // namespace shardgp
