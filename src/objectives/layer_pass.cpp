#include "objectives/layer_pass.hpp"
#include <cassert>
#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"

namespace shardgp {

using blas::Op;

void LayerPass::accept(std::span<const WhitenedGaussian> q, const PassRequest& request) {
  assert(std::ssize(q) == prior_.latents);
  request_ = request;
  mu_.resize(prior_.m, prior_.latents);
  for (Index k = 0; k < prior_.latents; ++k) mu_.col(k) = q[k].mean;
}

void LayerPass::clear(LayerSums& sums) const {
  const Index m = prior_.m;
  const Index m_c = request_.gradient && request_.unexplained ? m : 0;
  sums.p.setZero(m, prior_.latents);
  sums.k_g.resize(0, 0);
  sums.gram.resize(request_.grams ? prior_.covariances() : 0);
  for (Triangle& gram : sums.gram) gram.set_zero(m);
  sums.gram_c.set_zero(m_c);
}

void LayerPass::evaluate_kernel(const ConstView& x, LayerWorkspace& work) const {
  assert(x.rows() == prior_.d);
  const View k = work.k.shape(prior_.m, x.cols());
  const View prior_variance = work.prior_variance.shape(x.cols());
  work.time_kernel([&] {
    const KernelInputs in{layer_.values(), prior_.z(layer_.values()), x};
    prior_.kernel->cross(in, k, work.kernel);
    prior_.kernel->diagonal(in, prior_variance, work.kernel);
  });
  work.operand.set_right(full(k), request_.precision);
}

void LayerPass::whiten(const ConstView& x, LayerWorkspace& work) const {
  const Index t = x.cols();
  View a = work.a.shape(prior_.m, t);
  multiply(1, layer_.packed_l_inverse(), work.operand, into(a));

  const View f = work.q.mean.shape(t, prior_.latents);
  blas::gemm(1, a, Op::transposed, mu_, Op::plain, 0, f);
  prior_.mean.add(layer_.values(), x, f);

  View d = work.q.unexplained.shape(t);
  simd::column_dots(a, a, d);
  d = *work.prior_variance - d;
}

void LayerPass::copy_shared_variance(LayerWorkspace& work) const {
  View variances = *work.q.variance;
  for (Index k = prior_.covariances(); k < prior_.latents; ++k) variances.col(k) = variances.col(0);
}

void LayerPass::sum_rows(const Marginals& slopes, LayerWorkspace& work, LayerSums& sums) const {
  View h = work.h.shape((*slopes.variance).rows(), prior_.covariances());
  if (prior_.shares_covariance) {
    h = (*slopes.variance).rowwise().sum();
  } else {
    h = *slopes.variance;
  }
  blas::gemm(1, *work.a, Op::plain, *slopes.mean, Op::plain, 1, view(sums.p));
  for (Index k = 0; k < std::ssize(sums.gram); ++k) {
    add_weighted_gram(*work.a, columns(h, k, 1), sums.gram[k], request_.precision);
  }
}

}  // namespace shardgp
