#pragma once

#include <string>

#include "backend/operations.hpp"

namespace shardgp::gpu {

enum class Op : char { plain = 'N', transposed = 'T' };
enum class Side : char { left = 'L', right = 'R' };

/// The few calls that the GPU engine makes to a device. A module that is loaded at run time
/// implements them. They take effect in the order in which they are made, from one thread at a
/// time, and throw a `std::exception` if they fail. No matrix is empty. A triangular matrix L is
/// lower triangular, and its upper triangle is not read.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Returns the device's number and model, for people to read.
  [[nodiscard]] virtual std::string name() = 0;
  /// Returns a text that is the same for all processes on a node that use this device.
  [[nodiscard]] virtual std::string identity() = 0;
  [[nodiscard]] virtual double free_bytes() = 0;

  /// Returns room for `count` numbers, or `Address::none` if the memory is full.
  [[nodiscard]] virtual Address allocate(Index count) = 0;
  virtual void release(Address address) noexcept = 0;
  virtual void upload(const double* from, DeviceView to) = 0;
  virtual void download(DeviceView from, double* to) = 0;

  /// C = α op(A) op(B) + β C
  virtual void gemm(double alpha, DeviceView a, Op op_a, DeviceView b, Op op_b, double beta,
                    DeviceView c) = 0;
  /// C = op(L) B or B op(L)
  virtual void trmm(Side side, DeviceView l, Op op, DeviceView b, DeviceView c) = 0;
  /// Adds the lower triangle of A Bᵀ, which must be symmetric, to that of C.
  virtual void syrkx(DeviceView a, DeviceView b, DeviceView c) = 0;
  /// B = B L⁻¹
  virtual void trsm(DeviceView l, DeviceView b) = 0;
  /// Replaces the lower triangle of A with its Cholesky factor. Returns false at a pivot that is
  /// not positive.
  [[nodiscard]] virtual bool potrf(DeviceView a) = 0;

  /// Runs `operation` for each i below `rows` and each j below `cols`.
  virtual void run(const Operation& operation, Index rows, Index cols) = 0;
};

}  // namespace shardgp::gpu

/// What a module exports. It returns a new backend for the rank with this number on its node, or
/// throws with the reason why there is none. The number in the name goes up whenever anything in
/// this folder changes after a release, so that an old module is refused.
extern "C" shardgp::gpu::Backend* shardgp_open_backend_1(int rank_on_node);
