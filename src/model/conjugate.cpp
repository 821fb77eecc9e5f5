#include "model/conjugate.hpp"

#include <numeric>

#include "linalg/blas.hpp"
#include "linalg/factorisations.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

using blas::Op;

// Mirrors the lower triangle in the diagonal that runs from the bottom left to the top right.
void reverse_order(Matrix& a, const Cores& cores) {
  const Index last = a.rows() - 1;
  cores.for_each_column(a.rows(), [&](Index j) {
    for (Index i = j; i + j < last; ++i) std::swap(a(i, j), a(last - j, last - i));
  });
}

}  // namespace

bool invert_precision(Matrix& a, const Cores& cores) {
  if (!cholesky(a, cores)) return false;
  invert_lower(a, cores);
  return true;
}

void times_covariance(const Matrix& factor, Vector& r) {
  blas::trmv(factor, Op::plain, view(r));
  blas::trmv(factor, Op::transposed, view(r));
}

bool set_optimal(const ConstView& p, const Triangle& gram, WhitenedGaussian& q,
                 const Cores& cores) {
  const Index m = gram.order;
  Matrix& factor = q.factor.overwrite(m, m);
  cores.for_each_column(m, [&](Index j) {
    factor.col(j).tail(m - j) = -2 * gram.column(j);
    factor(j, j) += 1;
  });
  if (!invert_precision(factor, cores)) return false;
  q.mean = p;
  times_covariance(factor, q.mean);
  return true;
}

// R comes from a Cholesky factorisation with the rows and columns in reverse order.
bool narrowing(const Matrix& factor, Matrix& r, const Cores& cores, Packed& spare) {
  const Index m = factor.rows();
  product(lower(factor).transposed(), lower(factor), r, Shape::lower, cores, spare);
  cores.for_each_column(m, [&](Index j) {
    r.col(j).tail(m - j) *= -1;
    r(j, j) += 1 + narrowing_slack;
  });
  reverse_order(r, cores);
  if (!cholesky(r, cores)) return false;
  reverse_order(r, cores);
  return true;
}

double variance_term(const Matrix& factor, const Triangle& gram, const Cores& cores,
                     Packed& spare) {
  const Index m = gram.order;
  Division division(cores, m);
  spare.set_left(lower(factor).transposed(), Precision::float64, division.threads());
  std::vector<double> sums(division.threads());
  division.for_each_part(0, std::pow(m, 2), [&](RowRange part, int thread) {
    thread_local Buffer s;
    product(1, spare, lower(factor).columns(part),
            into(s.shape(m, part.count), Shape::lower, part.first));
    for (Index j = part.first; j < part.end(); ++j) {
      const ConstView column(&s(j, j - part.first), m - j, 1);
      sums[thread] += 2 * simd::dot(column, gram.column(j)) - column(0) * gram.column(j)(0);
    }
  });
  double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  division.sum({&sum, 1});
  return sum;
}

}  // namespace shardgp
