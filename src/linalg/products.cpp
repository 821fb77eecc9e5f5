#include "linalg/products.hpp"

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

void product(double alpha, const Packed& a, const Operand& b, const Destination& c) {
  Packed& right = scratch().right;
  right.set_right(b, a.precision);
  multiply(alpha, a, right, c);
}

void product(const Operand& a, const Operand& b, Matrix& c, Shape shape, const Cores& cores,
             Packed& spare) {
  const Index m = a.rows;
  Division division(cores, m);
  spare.set_left(a, Precision::float64, division.threads());
  c.resize(m, m);
  division.for_each_part(0, std::pow(m, 2), [&](RowRange part, int /*thread*/) {
    product(1, spare, b.columns(part),
            into(c.middleCols(part.first, part.count), shape, part.first));
  });
  division.share_columns(c);
}

void add_weighted_gram(const ConstView& a, const ConstView& h, Triangle& g, Precision precision) {
  auto& [left, right, scales] = scratch();
  // For every log-concave likelihood h ≤ 0, and then one packed matrix serves as both operands.
  if (h.maxCoeff() <= 0) {
    scales.shape(h.size()) = (-h).cwiseSqrt();
    left.set_scaled_left(full(a), (*scales).data(), precision);
    multiply(-1, left, left, onto(g));
  } else {
    left.set_scaled_left(full(a), h.data(), precision);
    right.set_left(full(a), precision);
    multiply(1, left, right, onto(g));
  }
}

}  // namespace shardgp
