#include "predict/layer_paths.hpp"

#include <numeric>

#include "linalg/blas.hpp"
#include "predict/frozen_layer.hpp"
#include "predict/tile_draws.hpp"

namespace shardgp {

using blas::Op;

Vector draw_from(const WhitenedGaussian& q, RandomSequence& sequence) {
  if (q.factor->size() == 0) return q.mean;
  Vector v = sequence.normals(q.mean.size());
  blas::trmv(*q.factor, Op::transposed, view(v));
  return v + q.mean;
}

LayerPaths::LayerPaths(const Prior& prior, const Vector& values, const ModelState& at,
                       const Cores& cores, const PathRequest& request)
    : prior_(prior), values_(values), weights_(prior.m, request.numbers.count * prior.latents) {
  double jitter = at.jitter;
  const Matrix l = inducing_factor(prior, values_, at.nugget, jitter, cores);
  Vector noise = Vector::Constant(prior.m, jitter);
  if (at.nugget.size() > 0) noise += at.nugget;
  const Matrix z = prior.z(values_).transpose();
  std::vector<Index> keys(prior.m);  // negative, so that they differ from every row's key
  std::iota(keys.begin(), keys.end(), -prior.m);

  Matrix v(prior.m, weights_.cols());
  for (Index j = 0; j < v.cols(); ++j) {
    const Index draw = j / prior.latents;
    const Index latent = prior.first_latent + j % prior.latents;
    RandomSequence sequence(request.random,
                            (request.numbers.first + draw) * request.latents + latent);
    features_.push_back(prior.kernel->draw_features(values_, prior.d, sequence));
    weights_.col(j) = prior_draw(features_[j], z, keys) +
                      noise.cwiseSqrt().cwiseProduct(sequence.normals(prior.m));
    v.col(j) = request.inducing_values(draw, latent, sequence);
  }
  blas::trsm(blas::Side::left, l, Op::plain, weights_);
  weights_ = v - weights_;
  blas::trsm(blas::Side::left, l, Op::transposed, weights_);
}

Matrix LayerPaths::at(const ConstView& x, std::span<const Index> keys, RowRange draws) const {
  const Index latents = prior_.latents;
  thread_local KernelScratch scratch;
  Matrix k(prior_.m, x.cols());
  prior_.kernel->cross({values_, prior_.z(values_), x}, view(k), scratch);
  Matrix f(x.cols(), draws.count * latents);
  blas::gemm(1, k, Op::transposed, columns(ConstView(weights_), draws.first * latents, f.cols()),
             Op::plain, 0, view(f));
  for (Index j = 0; j < f.cols(); ++j) {
    f.col(j) += prior_draw(features_[draws.first * latents + j], x, keys);
    if (j % latents == 0) prior_.mean.add(values_, x, columns(view(f), j, latents));
  }
  return f;
}

}  // namespace shardgp
