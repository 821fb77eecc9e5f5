#pragma once

#include "core/matrix.hpp"

namespace shardgp {

/// A square matrix that is set once a step and then multiplies many tiles.
class Multiplier {
 public:
  enum class Form { full, lower, lower_transposed };

  void set(const ConstView& matrix, Form form);
  /// out = matrix · in
  void apply(const ConstView& in, View out) const;

 private:
  Matrix matrix_;
  Form form_ = Form::full;
};

/// The lower triangle of G += A diag(h) Aᵀ. The weights may have either sign.
void add_weighted_gram(const ConstView& a, std::span<const double> h, View g, Buffer& scratch);

}  // namespace shardgp
