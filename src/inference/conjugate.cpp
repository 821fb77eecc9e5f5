#include "inference/conjugate.hpp"

#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"

namespace shardgp {

using blas::Op;

bool set_precision(const Matrix& precision, Matrix& factor) {
  factor = precision;
  if (!blas::cholesky(view(factor))) return false;
  invert_lower(factor);
  return true;
}

Vector times_covariance(const Matrix& factor, const ConstView& r) {
  Vector half(r.size());
  Vector result(r.size());
  blas::gemm(1, factor, Op::plain, r, Op::plain, 0, view(half));
  blas::gemm(1, factor, Op::transposed, half, Op::plain, 0, view(result));
  return result;
}

bool set_optimal(const ConstView& p, const Matrix& gram, Whitened& q) {
  q.factor = -2 * gram;
  q.factor.diagonal().array() += 1;
  if (!set_precision(q.factor, q.factor)) return false;
  q.mean = times_covariance(q.factor, p);
  return true;
}

double variance_term(const Matrix& factor, const Matrix& gram, Matrix& spare) {
  transposed_square(factor, spare);
  double sum = 0;
  for (Index j = 0; j < gram.cols(); ++j) {
    const Index below = gram.rows() - j;
    sum += 2 * simd::dot({&spare(j, j), below, 1}, {&gram(j, j), below, 1});
    sum -= spare(j, j) * gram(j, j);
  }
  return sum;
}

}  // namespace shardgp
