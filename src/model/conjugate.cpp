#include "model/conjugate.hpp"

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

void times_covariance(const Matrix& factor, Vector& r) {
  blas::trmv(factor, Op::plain, view(r));
  blas::trmv(factor, Op::transposed, view(r));
}

bool set_optimal(const ConstView& p, const Matrix& gram, WhitenedGaussian& q) {
  q.factor = -2 * gram;
  q.factor.diagonal().array() += 1;
  if (!set_precision(q.factor, q.factor)) return false;
  q.mean = p;
  times_covariance(q.factor, q.mean);
  return true;
}

// R comes from a Cholesky factorisation with the rows and columns in reverse order.
bool narrowing(const Matrix& factor, Matrix& r) {
  transposed_square(factor, r);
  r.reverseInPlace();
  r = -r;
  r.diagonal().array() += 1 + narrowing_slack;
  if (!blas::cholesky(view(r))) return false;
  r.reverseInPlace();
  r.transposeInPlace();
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
