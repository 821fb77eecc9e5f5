#include "inference/sparse_layer.hpp"

#include <chrono>

#include "linalg/blas.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

using blas::Op;
using blas::Side;
using Form = Multiplier::Form;

void timed(double& seconds, const auto& action) {
  const auto began = std::chrono::steady_clock::now();
  action();
  seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

bool same(const Vector& a, const Vector& b) { return a.size() == b.size() && a == b; }

}  // namespace

bool SparseLayer::set_prior(const Vector& values, const Vector& nugget, double& jitter) {
  if (jitter == jitter_ && same(values, values_) && same(nugget, nugget_)) return true;
  values_ = values;
  nugget_ = nugget;
  jitter_ = -1;
  if (!covariance_.factorise(values, nugget, jitter, l_inverse_)) return false;
  jitter_ = jitter;
  blas::invert_triangle(view(l_inverse_));
  whiten_.set(l_inverse_, Form::lower);
  return true;
}

void SparseLayer::set_posterior(std::span<const Whitened> q, Detail detail) {
  detail_ = detail;
  mu_.resize(prior_.m, prior_.latents);
  s_minus_i_.resize(q.size());
  to_variance_.resize(q.size());
  for (Index k = 0; k < prior_.latents; ++k) {
    mu_.col(k) = q[k].mean;
    if (detail.gradient) {
      Matrix& excess = s_minus_i_[k] = q[k].factor;
      blas::transposed_square(view(excess));
      excess.diagonal().array() -= 1;
      square_ = excess;
      blas::trmm(Side::left, l_inverse_, Op::transposed, view(square_));
      to_variance_[k].set(square_, Form::full);
    } else if (detail.variances) {
      to_variance_[k].set(q[k].factor, Form::lower);
    }
  }
  if (!detail.gradient) return;
  alpha_.resizeLike(mu_);
  blas::gemm(1, l_inverse_, Op::transposed, mu_, Op::plain, 0, view(alpha_));
  if (detail.unexplained) unwhiten_.set(l_inverse_, Form::lower_transposed);
}

void SparseLayer::clear(LayerSums& sums) const {
  const Index m = prior_.m;
  const Index m_c = detail_.gradient && detail_.unexplained ? m : 0;
  sums.gradient.setZero(values_.size());
  sums.p.setZero(m, prior_.latents);
  sums.gram.resize(detail_.grams ? prior_.latents : 0);
  for (Matrix& gram : sums.gram) gram.setZero(m, m);
  sums.gram_c.setZero(m_c, m_c);
}

void SparseLayer::forward(const ConstView& x, Workspace& work) const {
  const Index m = prior_.m;
  const Index t = x.cols();
  const View k = work.k.shape(m, t);
  const View a = work.a.shape(m, t);
  const View prior_variance = work.prior_variance.shape(t);
  timed(work.kernel_seconds, [&] {
    const KernelInputs in{values_, prior_.z(values_), x};
    prior_.kernel->cross(in, k, work.kernel);
    prior_.kernel->diagonal(in, prior_variance, work.kernel);
  });
  whiten_.apply(k, a);

  const View f = work.q.mean.shape(t, prior_.latents);
  blas::gemm(1, a, Op::transposed, mu_, Op::plain, 0, f);
  prior_.mean.add(values_, x, f);
  View d = work.q.unexplained.shape(t);
  simd::column_dots(a, a, d);
  d = prior_variance - d;
  if (!detail_.gradient) d = d.cwiseMax(0);  // so that no prediction's variance is negative

  work.q.variance.zeros(t, prior_.latents);
  work.v.resize(prior_.latents);
  for (Index q = 0; q < prior_.latents; ++q) {
    View variance = columns(*work.q.variance, q, 1);
    if (detail_.variances) {
      const View v = work.v[q].shape(m, t);
      to_variance_[q].apply(a, v);
      simd::column_dots(detail_.gradient ? k : v, v, variance);
    }
    variance += detail_.gradient ? prior_variance : d;
  }
}

void SparseLayer::backward(const ConstView& x, const Marginals& slopes, Workspace& work,
                           LayerSums& sums, View dx) const {
  blas::gemm(1, *work.a, Op::plain, *slopes.mean, Op::plain, 1, view(sums.p));
  for (Index q = 0; q < std::ssize(sums.gram); ++q) {
    add_weighted_gram(*work.a, elements(columns(*slopes.variance, q, 1)), view(sums.gram[q]),
                      work.spare);
  }
  if (!detail_.gradient) return;
  if (detail_.unexplained) {
    add_weighted_gram(*work.a, elements(*slopes.unexplained), view(sums.gram_c), work.spare);
  }
  const KernelGradient out{sums.gradient, prior_.z(sums.gradient), dx};
  prior_.mean.backward(values_, x, *slopes.mean, out);
  kernel_gradient(x, slopes, work, out);
}

void SparseLayer::kernel_gradient(const ConstView& x, const Marginals& slopes, Workspace& work,
                                  KernelGradient out) const {
  View dk = work.dk.shape(prior_.m, x.cols());
  View by_prior_variance = work.spare.shape(x.cols());
  by_prior_variance = (*slopes.variance).rowwise().sum();
  if (detail_.unexplained) {
    unwhiten_.apply(*work.a, dk);
    dk = dk * (-2 * (*slopes.unexplained).col(0)).asDiagonal();
    by_prior_variance += *slopes.unexplained;
  }
  for (Index q = 0; q < prior_.latents; ++q) {
    simd::outer_plus_scaled(columns(ConstView(alpha_), q, 1), columns(*slopes.mean, q, 1),
                            *work.v[q], columns(*slopes.variance, q, 1),
                            q > 0 || detail_.unexplained, dk);
  }
  timed(work.kernel_seconds, [&] {
    const KernelInputs in{values_, prior_.z(values_), x};
    prior_.kernel->cross_backward(in, *work.k, dk, work.kernel, out);
    prior_.kernel->diagonal_backward(in, by_prior_variance, work.kernel, out);
  });
}

void SparseLayer::finish(LayerSums& sums) {
  const View b = view(square_);  // −½ B, at first
  blas::gemm(-0.5, mu_, Op::plain, sums.p, Op::transposed, 0, b);
  for (Index q = 0; q < prior_.latents; ++q) {
    blas::mirror_lower(view(sums.gram[q]));
    blas::gemm(-1, s_minus_i_[q], Op::plain, sums.gram[q], Op::plain, 1, b);
  }
  if (detail_.unexplained) square_ += sums.gram_c;
  blas::mirror_lower(b);
  blas::trmm(Side::left, l_inverse_, Op::transposed, b);
  blas::trmm(Side::right, l_inverse_, Op::plain, b);
  covariance_.backward(values_, b, sums.gradient);
}

double SparseLayer::flops_per_row() const {
  const int per_latent =
      (detail_.variances ? 1 : 0) + (detail_.gradient ? 1 : 0) + (detail_.grams ? 1 : 0);
  const int shared = detail_.gradient && detail_.unexplained ? 3 : 1;
  return static_cast<double>((shared + per_latent * prior_.latents) * prior_.m * prior_.m);
}

}  // namespace shardgp
