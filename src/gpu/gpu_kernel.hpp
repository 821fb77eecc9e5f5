#pragma once

#include "gpu/algebra.hpp"
#include "kernels/description.hpp"

namespace shardgp::gpu {

/// Evaluates a described kernel on a device, and backpropagates through it. The backward pass
/// computes the values again, so memory grows with the depth of the expression, not its length.
class GpuKernel {
 public:
  /// `values` holds all parameters, and the inputs have `d` features.
  GpuKernel(Algebra algebra, const KernelDescription& description, const Vector& values, Index d);

  /// Returns k(Z, X), which is m × t.
  [[nodiscard]] DeviceMatrix cross(const Points& points) const;
  /// Sums the gradient of Σ dk ∘ k(Z, X) on the device, until `collect` is called.
  void backward(const Points& points, DeviceView dk) { backward(root_, points, dk); }
  /// Adds the sums since the last call to the gradients with respect to the kernel's parameters and
  /// to Z, and clears them.
  void collect(Vector& by_values, View by_z) { collect(root_, by_values, by_z); }

  /// Returns the most m × t matrices that `cross` or `backward` holds for its own use.
  static Index spare_matrices(const KernelDescription& description);

 private:
  struct Node {
    KernelDescription own;  // without its parts
    std::vector<Node> parts = {};
    // The rest is for leaves.
    Leaf leaf = {};
    DeviceMatrix features = {};
    DeviceMatrix slopes = {}, moments = {};  // the sums of the two halves of the gradient
  };

  [[nodiscard]] Node make_node(const KernelDescription& description, const Vector& values,
                               const std::vector<Index>& columns) const;
  void evaluate(const Node& node, const Points& points, KernelValues::Mode mode,
                DeviceView out) const;
  void backward(Node& node, const Points& points, DeviceView dk);
  void through_leaf(Node& node, const Points& points, DeviceView dk);
  void collect(Node& node, Vector& by_values, View by_z);

  Algebra algebra_;
  Node root_;
};

}  // namespace shardgp::gpu
