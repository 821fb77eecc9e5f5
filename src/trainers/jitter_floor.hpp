#pragma once

#include "core/errors.hpp"

namespace shardgp {

/// Keeps the jitter from falling back to a value at which a factorisation has failed. It also gives
/// a notice the first time that the jitter rises.
struct JitterFloor {
  double floor = 1e-12;
  bool was_raised = false;

  void rose_to(double jitter, const Notify& notice) {
    if (!was_raised) {
      notice(fmt::format("A Cholesky factorisation failed, so the jitter rose to {:.2g}.", jitter));
    }
    *this = {jitter, true};
  }
  [[nodiscard]] bool allows_fall_from(double jitter) const { return jitter > 9 * floor; }

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("floor", self.floor);
    field("was_raised", self.was_raised);
  }
};

}  // namespace shardgp
