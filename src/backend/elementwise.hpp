#pragma once

#include <cmath>

#include "backend/operations.hpp"

#ifdef __CUDACC__
#define SHARDGP_ON_DEVICE __device__ inline
#else
#define SHARDGP_ON_DEVICE inline
#endif

/// The code of the operations, which compiles for a GPU and for the host. Only backends include
/// this file, because it reads device memory.
namespace shardgp::gpu {

/// Returns the pointer that a library on the device takes.
inline double* pointer_to(Address address) { return reinterpret_cast<double*>(address); }

SHARDGP_ON_DEVICE double& at(const DeviceView& a, Index i, Index j = 0) {
  return reinterpret_cast<double*>(a.address)[i + j * a.rows];
}

SHARDGP_ON_DEVICE void apply(const Combine& op, Index i, Index j) {
  at(op.out, i, j) = (op.a != 0 ? op.a * at(op.x, i, j) : 0) +
                     (op.b != 0 ? op.b * at(op.y, i, j) : 0) + (i == j ? op.diagonal : 0);
}

SHARDGP_ON_DEVICE void apply(const ScaleColumns& op, Index i, Index j) {
  double& out = at(op.out, i, j);
  out = op.alpha * at(op.weights, j) * at(op.in, i, j) + (op.beta != 0 ? op.beta * out : 0);
}

SHARDGP_ON_DEVICE void apply(const CompleteLower& op, Index i, Index j) {
  if (i < j) at(op.a, i, j) = op.is_symmetric ? at(op.a, j, i) : 0;
}

SHARDGP_ON_DEVICE void apply(const Repack& op, Index i, Index j) {
  const Index row = i < j ? j : i;
  const Index col = i < j ? i : j;
  double& packed = at(op.packed, col * op.whole.rows - col * (col + 1) / 2 + row);
  if (!op.packs) {
    at(op.whole, i, j) = packed;
  } else if (i >= j) {
    packed = at(op.whole, i, j);
  }
}

SHARDGP_ON_DEVICE void apply(const TakeDiagonal& op, Index i, Index /*j*/) {
  at(op.out, i) = at(op.a, i, i);
}

SHARDGP_ON_DEVICE void apply(const PartialDots& op, Index i, Index j) {
  double sum = 0;
  for (Index row = i; row < op.a.rows; row += op.parts.cols)
    sum += at(op.a, row, j) * at(op.b, row, j);
  at(op.parts, j, i) = sum;
}

SHARDGP_ON_DEVICE void apply(const SumParts& op, Index i, Index /*j*/) {
  double sum = 0;
  for (Index part = 0; part < op.parts.cols; ++part) sum += at(op.parts, i, part);
  at(op.out, i) = op.adds ? at(op.out, i) + sum : sum;
}

SHARDGP_ON_DEVICE void apply(const AscendByAdam& op, Index i, Index j) {
  const AdamStep& step = op.step;
  const bool is_mean = j == op.factor.cols;
  const double old = is_mean ? 0 : at(op.factor, i, j);
  double gradient = is_mean ? at(op.by_mean, i) : 0;
  if (i >= j) gradient = 2 * at(op.factor_times_gram, i, j) - old;
  if (i == j) gradient = gradient * old + 1;  // the diagonal moves on a log scale

  const double first = step.first_decay * at(op.first, i, j) + (1 - step.first_decay) * gradient;
  const double second =
      step.second_decay * at(op.second, i, j) + (1 - step.second_decay) * gradient * gradient;
  at(op.new_first, i, j) = first;
  at(op.new_second, i, j) = second;
  const double move = step.rate / step.first_weight * first /
                      (std::sqrt(second / step.second_weight) + step.negligible);
  if (is_mean) {
    at(op.mean_move, i) = move;
  } else {
    at(op.new_factor, i, j) = i == j ? old * std::exp(move) : old + move;
  }
}

}  // namespace shardgp::gpu
