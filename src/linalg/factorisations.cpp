#include "linalg/factorisations.hpp"

#include "linalg/blas.hpp"
#include "linalg/products.hpp"

namespace shardgp {
namespace {

// Wide blocks make the products faster, but leave more work to the slower triangular solves.
Index block_width(Index m) { return Division::unit * (m < 1000 ? 1 : m < 4000 ? 2 : 4); }

// Replaces B with B op(L)⁻¹.
void solve_from_right(const Matrix& l, blas::Op op, const Eigen::Ref<Matrix>& b) {
  blas::trsm(blas::Side::right, l, op, b);
}

}  // namespace

// Each round finishes one block of columns, and subtracts its product from the rows below.
bool cholesky(Matrix& a, const Cores& cores) {
  const Index m = a.rows();
  Division division(cores, m);
  Matrix corner;
  Packed packed;
  bool failed = false;  // A rank that fails goes on, since others may be waiting for its messages.
  for (Index first = 0; first < m; first += block_width(m)) {
    const Index width = std::min(block_width(m), m - first);
    const Index end = first + width;
    division.share_rows(first, a.block(first, first, width, width));
    corner = a.block(first, first, width, width);
    failed = !blas::cholesky(view(corner)) || failed;
    a.block(first, first, width, width) = corner;
    if (end == m) break;

    division.for_each_part(end, std::pow(width, 2), [&](RowRange rows, int /*thread*/) {
      solve_from_right(corner, blas::Op::transposed, a.block(rows.first, first, rows.count, width));
    });
    auto below = a.block(end, first, m - end, width);
    division.share_rows(end, below);
    packed.set_left(full(below), Precision::float64, division.threads());
    const Destination rest = onto(a.bottomRightCorner(m - end, m - end), Shape::lower);
    division.for_each_part(end, 2.0 * static_cast<double>(below.size()),
                           [&](RowRange rows, int /*thread*/) {
                             multiply(-1, packed, packed, rest, {rows.first - end, rows.count});
                           });
  }
  cores.for_each_column(m, [&](Index j) { a.col(j).head(j).setZero(); });
  return !division.any(failed);
}

// Each row x of X = L⁻¹ is the solution of x L = a row of I, found from its right end to its left.
// So the rows are independent, and X L − I is at the level of rounding error however
// ill-conditioned L is.
void invert_lower(Matrix& l, const Cores& cores) {
  const Index m = l.rows();
  const Index step = block_width(m);
  Division division(cores, m);
  Matrix corner;
  Packed beside;
  std::vector<Packed> solved(division.threads());
  for (Index first = (m - 1) / step * step; first >= 0; first -= step) {
    const Index width = std::min(step, m - first);
    auto diagonal = l.block(first, first, width, width);
    auto left = l.block(first, 0, width, first);
    corner = diagonal;
    beside.set_right(full(left), Precision::float64, division.threads());
    diagonal.setIdentity();
    left.setZero();
    const auto flops = static_cast<double>(width * (2 * first + width));
    division.for_each_part(first, flops, [&](RowRange rows, int thread) {
      auto x = l.block(rows.first, first, rows.count, width);
      solve_from_right(corner, blas::Op::plain, x);
      if (first == 0) return;
      solved[thread].set_left(full(x), Precision::float64);
      multiply(-1, solved[thread], beside, onto(l.block(rows.first, 0, rows.count, first)));
    });
  }
  for (Index first = 0; first < m; first += Division::widest_part) {
    division.share_rows(
        first, l.block(first, first, m - first, std::min(Division::widest_part, m - first)));
  }
}

}  // namespace shardgp
