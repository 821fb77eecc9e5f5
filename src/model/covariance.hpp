#pragma once

#include "model/gp.hpp"

namespace shardgp {

/// Kmm = k(Z, Z), its factor and its gradient, a strip of columns at a time.
class InducingCovariance {
 public:
  explicit InducingCovariance(const Prior& prior) : prior_(prior) {}

  /// Makes `l` the Cholesky factor of Kmm + diag(nugget) + jitter·I, raising `jitter` tenfold for
  /// as long as that fails. False if no jitter helps. `nugget` may be empty.
  [[nodiscard]] bool factorise(const Vector& values, const Vector& nugget, double& jitter,
                               Matrix& l);

  /// Adds the gradient of Σ dk ∘ Kmm, for a symmetric `dk`, whose diagonal it clears.
  void backward(const Vector& values, View dk, Vector& gradient);

 private:
  template <class Visit>
  void for_each_strip(const Vector& values, Visit visit);

  const Prior& prior_;
  KernelScratch scratch_;
  Buffer x_, k_, diagonal_, dz_, dx_;
};

}  // namespace shardgp
