#pragma once

#include "model/gp.hpp"

namespace shardgp {

/// Computes Kmm = k(Z, Z), its Cholesky factor and gradients through it. The kernel is evaluated a
/// few columns at a time.
class InducingCovariance {
 public:
  explicit InducingCovariance(const Prior& prior) : prior_(prior) {}

  /// Sets `l` to the Cholesky factor of Kmm + diag(nugget) + jitter·I, raising `jitter` tenfold
  /// each time the factorisation fails. Returns false if no jitter helps. `nugget` may be empty.
  [[nodiscard]] bool factorise(const Vector& values, const Vector& nugget, double& jitter,
                               Matrix& l);

  /// Adds to `gradient` the gradient of Σ dk ∘ Kmm with respect to `values`. `dk` must be
  /// symmetric, and its diagonal is overwritten with zeros.
  void backward(const Vector& values, View dk, Vector& gradient);

 private:
  template <class Visit>
  void for_each_strip(const Vector& values, Visit visit);

  const Prior& prior_;
  KernelScratch scratch_;
  Buffer x_, k_, diagonal_, dz_, dx_;
};

}  // namespace shardgp
