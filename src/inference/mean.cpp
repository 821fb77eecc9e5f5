#include "inference/mean.hpp"

#include <cmath>

#include "linalg/blas.hpp"

namespace shardgp {

using blas::Op;

Mean::Mean(const Specification& spec, Index latents, Parameters& parameters) {
  const auto& [features, target, design] = spec;
  if (design.mean == "zero") return;
  const double sd = std::sqrt(target.variance);
  constant_ =
      parameters.add_free("mean.constant", target.level * Vector::Unit(latents, 0),
                          Vector::Constant(latents, target.scale), Vector::Constant(latents, sd));
  if (design.mean != "linear") return;
  slope_ = parameters.add_free("mean.slope", Vector::Zero(features.scale.size() * latents),
                               target.scale * features.scale.cwiseInverse().replicate(latents, 1),
                               sd * features.spread.cwiseInverse().replicate(latents, 1));
}

void Mean::add(const Vector& values, const ConstView& x, View f) const {
  if (constant_.size > 0) f.rowwise() += constant_.of(values).transpose();
  if (slope_.size == 0) return;
  const ConstView slope(slope_.of(values).data(), x.rows(), f.cols());
  blas::gemm(1, x, Op::transposed, slope, Op::plain, 1, f);
}

void Mean::backward(const Vector& values, const ConstView& x, const ConstView& g,
                    KernelGradient out) const {
  if (constant_.size > 0) constant_.of(out.values) += g.colwise().sum().transpose();
  if (slope_.size == 0) return;
  const ConstView slope(slope_.of(values).data(), x.rows(), g.cols());
  blas::gemm(1, x, Op::plain, g, Op::plain, 1, {slope_.of(out.values).data(), x.rows(), g.cols()});
  if (out.wants_x()) blas::gemm(1, slope, Op::plain, g, Op::transposed, 1, out.x);
}

Vector Mean::intercepts(const Specification& spec, const Vector& values) const {
  const Vector origin = -spec.features.centre.cwiseQuotient(spec.features.scale);
  Vector result = Vector::Zero(constant_.size);
  if (result.size() == 0) return result;
  add(values, origin, {result.data(), 1, result.size()});
  result *= spec.target.scale;
  result[0] += spec.target.centre;
  return result;
}

}  // namespace shardgp
