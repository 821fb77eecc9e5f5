#pragma once

#include <algorithm>

#include "linalg/cores.hpp"
#include "model/gp.hpp"

namespace shardgp {

/// Returns the jitter to try after a factorisation has failed. `largest` is the largest k(z, z).
inline double next_jitter(double jitter, double largest) {
  return std::max({10 * jitter, 1e-16 * largest, 1e-300});
}

/// Computes Kmm = k(Z, Z), its Cholesky factor and gradients through it. The cores share the work,
/// and each evaluates the kernel a few columns at a time.
class InducingCovariance {
 public:
  /// A matrix Y that stands for a gradient with respect to Kmm: the objective changes as Σ Y ∘ Kmm
  /// does. Y need not be symmetric, and is never held whole.
  struct Weights {
    /// Sets `out` to the columns `part` of Y. It is called on several threads at once.
    std::function<void(RowRange part, View out)> compute;
    bool is_lower = false;  ///< If so, the elements above the diagonal are taken as 0.
  };

  InducingCovariance(const Prior& prior, const Cores& cores) : prior_(prior), cores_(cores) {}

  /// Sets `l` to the Cholesky factor of Kmm + diag(nugget) + jitter·I, raising `jitter` tenfold
  /// each time the factorisation fails. Returns false if no jitter helps. `nugget` may be empty.
  [[nodiscard]] bool factorise(const Vector& values, const Vector& nugget, double& jitter,
                               Matrix& l);

  /// Adds to `gradient` the gradient of Σ Y ∘ Kmm with respect to `values`.
  void backward(const Vector& values, const Weights& y, Vector& gradient);

 private:
  struct Workspace {
    KernelScratch kernel;
    Buffer z, k, diagonal, y, dk, dz, dx;
    Vector gradient;
  };

  void fill_rows(const Vector& values, RowRange rows, Workspace& work, Matrix& l) const;
  void through_strip(const Vector& values, RowRange strip, Index top, View dk,
                     Workspace& work) const;

  const Prior& prior_;
  Cores cores_;
  Matrix points_;  // Zᵀ
  std::vector<Workspace> workspaces_;
};

}  // namespace shardgp
