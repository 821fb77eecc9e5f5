#include "predict/frozen_layer.hpp"

#include "linalg/blas.hpp"
#include "linalg/factorisations.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"
#include "model/conjugate.hpp"
#include "model/covariance.hpp"

namespace shardgp {

using blas::Op;

Matrix inducing_factor(const Prior& prior, const Vector& values, const Vector& nugget,
                       double& jitter, const Cores& cores) {
  Matrix l;
  if (!InducingCovariance(prior, cores).factorise(values, nugget, jitter, l))
    fail(Fault::data, "the covariance of the model's inducing inputs cannot be factorised");
  return l;
}

FrozenLayer::FrozenLayer(const Prior& prior, const Vector& values, const ModelState& at,
                         const Cores& cores)
    : prior_(prior),
      values_(values),
      alpha_(prior.m, prior.latents),
      prior_share_(Vector::Ones(prior.latents)) {
  double jitter = at.jitter;
  Matrix inverse = inducing_factor(prior, values, at.nugget, jitter, cores);
  const std::span<const WhitenedGaussian> q = prior.q(at);
  for (Index k = 0; k < prior.latents; ++k) alpha_.col(k) = q[k].mean;
  blas::trsm(blas::Side::left, inverse, Op::transposed, alpha_);
  invert_lower(inverse, cores);
  const int threads = cores.threads(prior.m);
  if (q[0].factor->size() == 0) {
    add_term({0, 1}, -1, std::move(inverse), threads);
    return;
  }
  Packed spare;
  for (Index k = 0; k < prior.covariances(); ++k) {
    const RowRange own = share_of(prior.latents, prior.covariances(), k);
    Matrix w;
    const bool narrows = narrowing(*q[k].factor, w, cores, spare);
    product(lower(narrows ? w : *q[k].factor), lower(inverse), w, Shape::lower, cores, spare);
    add_term(own, narrows ? -1 : 1, std::move(w), threads);
    if (narrows) prior_share_.segment(own.first, own.count).array() += narrowing_slack;
    if (!narrows) add_term(own, -1, inverse, threads);
  }
}

void FrozenLayer::add_term(RowRange latents, double sign, Matrix w, int threads) {
  Term& term = terms_.emplace_back(Term{latents, sign, std::move(w), {}});
  term.packed.set_left(lower(term.w), Precision::float64, threads);
}

KernelInputs FrozenLayer::evaluate_kernel(const ConstView& x, Workspace& work) const {
  const KernelInputs in{values_, prior_.z(values_), x};
  prior_.kernel->cross(in, work.k.shape(prior_.m, x.cols()), work.kernel);
  prior_.kernel->diagonal(in, work.prior_variance.shape(x.cols()), work.kernel);
  work.packed.set_right(full(*work.k), Precision::float64);
  work.w.shape(prior_.m, x.cols());
  work.norms.shape(x.cols());
  return in;
}

void FrozenLayer::forward(const ConstView& x, Marginals& q, Workspace& work) const {
  evaluate_kernel(x, work);
  q.clear(x.cols(), prior_.latents);
  for (Index k = 0; k < prior_.latents; ++k) {
    for (Index i = 0; i < x.cols(); ++i)
      q.mean(i, k) = simd::dot(columns(*work.k, i, 1), columns(ConstView(alpha_), k, 1));
    (*q.variance).col(k) = prior_share_[k] * *work.prior_variance;
  }
  prior_.mean.add(values_, x, *q.mean);
  for (const Term& term : terms_) {
    multiply(1, term.packed, work.packed, into(*work.w));
    simd::column_dots(*work.w, *work.w, *work.norms);
    (*q.variance).middleCols(term.latents.first, term.latents.count).colwise() +=
        term.sign * (*work.norms).col(0);
  }
  for (auto variance : (*q.variance).colwise())
    variance = variance.cwiseMax(least_variance_share(prior_.m) * *work.prior_variance);
}

void FrozenLayer::backward(const ConstView& x, const Marginals& slopes, Workspace& work,
                           View dx) const {
  const KernelInputs in = evaluate_kernel(x, work);
  View dk = work.dk.shape(prior_.m, x.cols());
  blas::gemm(1, alpha_, Op::plain, *slopes.mean, Op::transposed, 0, dk);
  for (const Term& term : terms_) {
    const Vector h =
        (*slopes.variance).middleCols(term.latents.first, term.latents.count).rowwise().sum();
    if (h.isZero(0)) continue;
    multiply(1, term.packed, work.packed, into(*work.w));
    *work.w = *work.w * h.asDiagonal();
    product(2 * term.sign, lower(term.w).transposed(), full(*work.w), onto(dk));
  }
  blas::gemm(1, *slopes.variance, Op::plain, prior_share_, Op::plain, 0, *work.norms);
  work.unused_gradient.setZero(values_.size());
  const KernelGradient out{work.unused_gradient, work.dz.zeros(prior_.m, prior_.d), dx};
  prior_.mean.backward(values_, x, *slopes.mean, out);
  prior_.kernel->cross_backward(in, *work.k, dk, work.kernel, out);
  prior_.kernel->diagonal_backward(in, *work.norms, work.kernel, out);
}

Matrix FrozenLayer::covariance(const ConstView& x) const {
  const Index n = x.cols();
  const Matrix points = x.transpose();
  Workspace work;
  Matrix result(n, n);
  for (Index first = 0; first < n; first += tile_rows) {
    const Index count = std::min(tile_rows, n - first);
    prior_.kernel->cross({values_, points, columns(x, first, count)},
                         columns(view(result), first, count), work.kernel);
  }
  result *= prior_share_[0];
  Marginals q;
  forward(x, q, work);
  for (const Term& term : terms_) {
    if (term.latents.first > 0) break;
    multiply(1, term.packed, work.packed, into(*work.w));
    product(term.sign, full(*work.w).transposed(), full(*work.w), onto(result, Shape::lower));
  }
  result.diagonal() = (*q.variance).col(0);
  blas::mirror_lower(view(result));
  return result;
}

}  // namespace shardgp
