#pragma once

#include "gpu/gpu_kernel.hpp"
#include "gpu/gpu_state.hpp"
#include "model/gp.hpp"
#include "objectives/request.hpp"

namespace shardgp::gpu {

/// The counterpart of `SparseLayer`, whose formulas it follows. It does all the work that involves
/// the inducing points, for thousands of rows at a time.
class GpuLayer {
 public:
  /// One layer's sums over rows. Only the lower triangles of G and Gᶜ are summed.
  struct Sums {
    DeviceMatrix p;
    std::vector<DeviceMatrix> gram;
    DeviceMatrix gram_c;
  };

  GpuLayer(Algebra algebra, const Prior& prior) : algebra_(std::move(algebra)), prior_(prior) {}

  /// Factorises Kmm, unless nothing has changed since the last call. It may raise `jitter`, and
  /// returns false if no jitter helps.
  [[nodiscard]] bool set_prior(const Vector& values, double& jitter);
  /// Prepares a pass, and returns its sums, which are 0. Call `set_prior` first.
  Sums set_posterior(const std::vector<GpuLatent>& q, const PassRequest& request);

  /// Returns 2Q + 1 numbers for each of the inputs `x` (d × t), as t rows. The first Q are aᵀμ. The
  /// next Q are v − k(x, x) in a gradient pass, and otherwise s. The last is aᵀa.
  [[nodiscard]] Matrix forward(const ConstView& x);
  /// Adds the rows of the last `forward` to the sums. `slopes` has the same shape, and holds g, h
  /// and c.
  void backward(const Matrix& slopes, Sums& sums);
  /// Adds the gradient that the calls of `backward` have left on the device to `gradient`.
  void collect(Vector& gradient);
  /// Adds the part of the gradient that comes through Kmm. G and Gᶜ must be whole by now.
  void finish(const Sums& sums, Vector& gradient);

  /// Frees all matrices but L⁻¹.
  void release_memory();

  /// Returns how many rows `forward` should get. It depends only on the model, because it sets the
  /// order of summation.
  [[nodiscard]] Index block_rows() const;
  /// Returns the flops per row spent in products with m × m matrices, divided by m².
  [[nodiscard]] Index products_per_row() const;

  /// The most memory that the matrices of a block of rows take, in numbers.
  static constexpr Index block_numbers = Index{1} << 28;
  static constexpr Index most_block_rows = 16'384;

 private:
  struct Factorised {
    Vector values;
    double jitter;
    GpuKernel kernel;
    DeviceMatrix z, z_transposed;
    DeviceMatrix l_inverse = {};

    [[nodiscard]] Points pairs() const { return {z, z_transposed, true}; }
  };
  // What `forward` leaves for `backward`.
  struct Block {
    DeviceMatrix x, a;
    std::vector<DeviceMatrix> v = {};
  };

  Algebra algebra_;
  const Prior& prior_;
  std::unique_ptr<Factorised> factorised_;
  PassRequest request_;
  DeviceMatrix mu_, alpha_;            // μ and L⁻ᵀμ: m × Q
  std::vector<DeviceMatrix> factors_;  // each T
  std::vector<DeviceMatrix> excess_;   // each S − I
  std::vector<DeviceMatrix> a_to_v_;   // each L⁻ᵀ(S − I)
  Block block_;
};

}  // namespace shardgp::gpu
