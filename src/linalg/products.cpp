#include "linalg/products.hpp"

#include "linalg/blas.hpp"

namespace shardgp {
namespace {

struct Scratch {
  Packed left;
  Packed right;
  Buffer scales;
};

Scratch& scratch() {
  thread_local Scratch own;
  return own;
}

}  // namespace

void product(double alpha, const Operand& a, const Operand& b, const Destination& c,
             Precision precision) {
  auto& [left, right, scales] = scratch();
  left.set_left(a, precision);
  right.set_right(b, precision);
  multiply(alpha, left, right, c);
}

void add_weighted_gram(const ConstView& a, const ConstView& h, View g, Precision precision) {
  auto& [left, right, scales] = scratch();
  // For every log-concave likelihood h ≤ 0, and then one packed matrix serves as both operands.
  if (h.maxCoeff() <= 0) {
    scales.shape(h.size()) = (-h).cwiseSqrt();
    left.set_left(full(a), precision, (*scales).data());
    multiply(-1, left, left, onto(g, Shape::lower));
  } else {
    left.set_left(full(a), precision, h.data());
    right.set_left(full(a), precision);
    multiply(1, left, right, onto(g, Shape::lower));
  }
}

// With X = L⁻¹ in blocks, X₂₁ = −X₂₂ L₂₁ L₁₁⁻¹. The last factor is applied by a triangular solve,
// not by multiplying by X₁₁. That keeps X L − I at the level of rounding error however
// ill-conditioned L is.
void invert_lower(Eigen::Ref<Matrix> l) {
  constexpr Index small = 16;
  const Index n = l.rows();
  if (n <= small) return blas::invert_triangle(l);
  const Index head = (n / 2 + 7) / 8 * 8;
  const Index tail = n - head;
  auto corner = l.bottomLeftCorner(tail, head);
  invert_lower(l.bottomRightCorner(tail, tail));
  product(-1, lower(l.bottomRightCorner(tail, tail)), full(corner), into(corner));
  blas::trsm(blas::Side::right, l.topLeftCorner(head, head), blas::Op::plain, corner);
  invert_lower(l.topLeftCorner(head, head));
}

void transposed_square(const Matrix& t, Matrix& out, Precision precision) {
  out.resizeLike(t);
  product(1, lower(t).transposed(), lower(t), into(out, Shape::lower), precision);
  blas::mirror_lower(view(out));
}

}  // namespace shardgp
