#include "model/mean.hpp"

#include <cmath>

#include "linalg/blas.hpp"

namespace shardgp {

using blas::Op;

namespace {

// Returns the first `count` principal directions of the columns of `x`, found by subspace
// iteration. They are scaled so that the projections onto them have variance 1.
Matrix principal_directions(Matrix x, Index count) {
  constexpr int rounds = 30;
  x.colwise() -= x.rowwise().mean().eval();
  Matrix directions = RandomSequence({0, Stream::layers}, -1).normals(x.rows(), count);
  Matrix scores(x.cols(), count);
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) blas::gemm(1, x, Op::plain, scores, Op::plain, 1e-3, view(directions));
    for (Index k = 0; k < count; ++k) {
      for (Index j = 0; j < k; ++j)
        directions.col(k) -= directions.col(j).dot(directions.col(k)) * directions.col(j);
      directions.col(k).normalize();
    }
    blas::gemm(1, x, Op::transposed, directions, Op::plain, 0, view(scores));
  }
  for (Index k = 0; k < count; ++k)
    directions.col(k) /= std::max(0.1, scores.col(k).norm() / std::sqrt(x.cols()));
  return directions;
}

}  // namespace

Mean::Mean(const std::string& name, const Features& inputs, Index width, const Matrix& sample,
           Parameters& parameters) {
  // The slope takes smaller steps, because changing it moves every input of the next layer.
  constexpr double pace = 0.25;
  const Vector inverse = inputs.spread.cwiseInverse();
  Matrix slope = Matrix::Identity(inverse.size(), width);
  if (width < inverse.size() && sample.size() > 0)
    slope = principal_directions(inverse.asDiagonal() * sample, width);
  slope = inverse.asDiagonal() * slope;
  slope_ = parameters.add_free(name + ".slope", slope.reshaped(),
                               inputs.scale.cwiseInverse().replicate(width, 1),
                               pace * inverse.replicate(width, 1));
}

Mean::Mean(const std::string& kind, const Features& inputs, const Target& target, Index latents,
           Parameters& parameters) {
  if (kind == "zero") return;
  const double sd = std::sqrt(target.variance);
  constant_ =
      parameters.add_free("mean.constant", target.level * Vector::Unit(latents, 0),
                          Vector::Constant(latents, target.scale), Vector::Constant(latents, sd));
  if (kind != "linear") return;
  slope_ = parameters.add_free("mean.slope", Vector::Zero(inputs.scale.size() * latents),
                               target.scale * inputs.scale.cwiseInverse().replicate(latents, 1),
                               sd * inputs.spread.cwiseInverse().replicate(latents, 1));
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

Vector Mean::intercepts(const Vector& origin, const Target& target, const Vector& values) const {
  Vector result = Vector::Zero(constant_.size);
  if (result.size() == 0) return result;
  add(values, origin, {result.data(), 1, result.size()});
  result *= target.scale;
  result[0] += target.centre;
  return result;
}

}  // namespace shardgp
