#pragma once

#include <memory>
#include <optional>

#include "backend/backend.hpp"
#include "core/triangle.hpp"

namespace shardgp::gpu {

/// A matrix in a device's memory, which is freed with its last copy. Copies share their elements.
struct DeviceMatrix : DeviceView {
  std::shared_ptr<void> owner = {};
};

/// Linear algebra on one device. Triangular matrices are lower triangular, with zeros above the
/// diagonal, and symmetric matrices are stored whole.
class Algebra {
 public:
  explicit Algebra(std::shared_ptr<Backend> backend)
      : backend_(std::move(backend)), copied_(std::make_shared<Index>()) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }
  /// Returns how many numbers have been copied to or from the device.
  [[nodiscard]] Index numbers_copied() const { return *copied_; }

  /// Returns a matrix with unspecified contents. Throws if the device's memory is full.
  [[nodiscard]] DeviceMatrix allocate(Index rows, Index cols = 1) const;
  [[nodiscard]] DeviceMatrix zeros(Index rows, Index cols = 1) const;
  [[nodiscard]] DeviceMatrix upload(const ConstView& a) const;
  [[nodiscard]] Matrix download(DeviceView a) const;
  [[nodiscard]] DeviceMatrix upload_symmetric(const Triangle& a) const;
  [[nodiscard]] Triangle download_symmetric(DeviceView a) const;
  [[nodiscard]] Vector download_diagonal(DeviceView a) const;

  /// Runs an elementwise operation on each element of `range`.
  void run(const Operation& operation, DeviceView range) const {
    backend_->run(operation, range.rows, range.cols);
  }
  /// Returns a x + b y + diagonal · I.
  [[nodiscard]] DeviceMatrix combine(double a, DeviceView x, double b = 0, DeviceView y = {},
                                     double diagonal = 0) const;
  /// Returns in · diag(weights).
  [[nodiscard]] DeviceMatrix scale_columns(DeviceView in, DeviceView weights) const;
  /// Sets out(j) to the dot product of column j of `a` and of `b`.
  void column_dots(DeviceView a, DeviceView b, DeviceView out) const;
  /// Returns Σ a ∘ b.
  [[nodiscard]] double dot(DeviceView a, DeviceView b) const;

  /// Returns op(A) B.
  [[nodiscard]] DeviceMatrix product(DeviceView a, Op op, DeviceView b) const;
  /// Returns op(L) B, or B op(L), for a triangular L.
  [[nodiscard]] DeviceMatrix times_triangle(DeviceView l, Op op, DeviceView b,
                                            Side side = Side::left) const;
  /// Returns L⁻¹.
  [[nodiscard]] DeviceMatrix inverse(DeviceView l) const;
  /// Returns L⁻¹, where L Lᵀ = A, or nothing if A is not positive definite. A is overwritten.
  [[nodiscard]] std::optional<DeviceMatrix> inverse_factor(DeviceView a) const;

 private:
  std::shared_ptr<Backend> backend_;
  std::shared_ptr<Index> copied_;
};

}  // namespace shardgp::gpu
