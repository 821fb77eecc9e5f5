#include "linalg/products.hpp"

#include <cmath>

#include "linalg/blas.hpp"

namespace shardgp {

using blas::Op;

void Multiplier::set(const ConstView& matrix, Form form) {
  matrix_ = matrix;
  form_ = form;
}

void Multiplier::apply(const ConstView& in, View out) const {
  if (form_ == Form::full) {
    blas::gemm(1, matrix_, Op::plain, in, Op::plain, 0, out);
  } else {
    out = in;
    blas::trmm(blas::Side::left, matrix_, form_ == Form::lower ? Op::plain : Op::transposed, out);
  }
}

void add_weighted_gram(const ConstView& a, std::span<const double> h, View g, Buffer& scratch) {
  View scaled = scratch.shape(a.rows(), a.cols());
  Index positive = 0;
  Index negative = 0;
  for (Index i = 0; i < a.cols(); ++i) {
    scaled.col(h[i] > 0 ? positive++ : a.cols() - ++negative) =
        std::sqrt(std::abs(h[i])) * a.col(i);
  }
  if (positive > 0) blas::syrk(1, columns(scaled, 0, positive), g);
  if (negative > 0) blas::syrk(-1, columns(scaled, positive, negative), g);
}

}  // namespace shardgp
