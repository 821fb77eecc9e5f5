#include "objectives/sparse_layer.hpp"

#include <chrono>
#include <utility>

#include "linalg/blas.hpp"
#include "linalg/simd.hpp"
#include "model/conjugate.hpp"

namespace shardgp {
namespace {

using blas::Op;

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
  invert_lower(l_inverse_);
  whiten_is_current_ = false;
  return true;
}

void SparseLayer::set_posterior(std::span<const WhitenedGaussian> q, PassRequest request) {
  const Precision precision = request.precision;
  if (!std::exchange(whiten_is_current_, true) || precision != whiten_.precision) {
    whiten_.set_left(lower(l_inverse_), precision);
  }
  request_ = request;
  skips_a_ = false;
  mu_.resize(prior_.m, prior_.latents);
  to_variance_.resize(q.size());
  for (Index k = 0; k < prior_.latents; ++k) {
    mu_.col(k) = q[k].mean;
    if (request.variances && !request.gradient)
      to_variance_[k].set_left(lower(q[k].factor), precision);
  }
  if (!request.gradient) return;

  alpha_.resizeLike(mu_);
  blas::gemm(1, l_inverse_, Op::transposed, mu_, Op::plain, 0, view(alpha_));
  unwhiten_.set_left(lower(l_inverse_).transposed(), precision);
  s_minus_i_.resize(q.size());
  skips_a_ =
      q.size() == 1 && !request.grams && !request.unexplained && narrowing(q[0].factor, square_);
  if (skips_a_) {
    product(1, lower(square_), lower(l_inverse_), into(square_, Shape::lower));
    whiten_.set_left(lower(square_), precision);
    to_variance_[0].set_left(lower(square_).transposed(), precision);
    whiten_is_current_ = false;
  }
  for (Index k = 0; k < prior_.latents; ++k) {
    transposed_square(q[k].factor, square_, precision);
    square_.diagonal().array() -= skips_a_ ? 1 + narrowing_slack : 1;
    s_minus_i_[k].set_left(full(square_), precision);
    if (skips_a_) return;
    multiply(1, unwhiten_, s_minus_i_[k], into(square_));
    to_variance_[k].set_left(full(square_), precision);
  }
}

void SparseLayer::clear(LayerSums& sums) const {
  const Index m = prior_.m;
  const Index m_c = request_.gradient && request_.unexplained ? m : 0;
  sums.p.setZero(m, prior_.latents);
  sums.gram.resize(request_.grams ? prior_.latents : 0);
  for (Matrix& gram : sums.gram) gram.setZero(m, m);
  sums.gram_c.setZero(m_c, m_c);
}

void SparseLayer::forward(const ConstView& x, Workspace& work) const {
  const Index m = prior_.m;
  const Index t = x.cols();
  const View k = work.k.shape(m, t);
  View a = work.a.shape(m, t);
  const View prior_variance = work.prior_variance.shape(t);
  timed(work.kernel_seconds, [&] {
    const KernelInputs in{values_, prior_.z(values_), x};
    prior_.kernel->cross(in, k, work.kernel);
    prior_.kernel->diagonal(in, prior_variance, work.kernel);
  });
  work.packed.set_right(full(k), request_.precision);
  multiply(1, whiten_, work.packed, into(a));
  if (request_.variances) work.packed.set_right(full(a), request_.precision);

  work.v.resize(prior_.latents);
  if (skips_a_) return forward_without_a(x, work);

  const View f = work.q.mean.shape(t, prior_.latents);
  blas::gemm(1, a, Op::transposed, mu_, Op::plain, 0, f);
  prior_.mean.add(values_, x, f);
  View d = work.q.unexplained.shape(t);
  simd::column_dots(a, a, d);
  d = prior_variance - d;
  if (!request_.gradient) d = d.cwiseMax(0);

  work.q.variance.zeros(t, prior_.latents);
  for (Index q = 0; q < prior_.latents; ++q) {
    View variance = columns(*work.q.variance, q, 1);
    if (request_.variances) {
      View v = work.v[q].shape(m, t);
      multiply(1, to_variance_[q], work.packed, into(v));
      simd::column_dots(request_.gradient ? k : v, v, variance);
    }
    variance += request_.gradient ? prior_variance : d;
  }
}

// `work.a` holds W K.
void SparseLayer::forward_without_a(const ConstView& x, Workspace& work) const {
  work.q.clear(x.cols(), 1);
  blas::gemm(1, *work.k, Op::transposed, alpha_, Op::plain, 0, *work.q.mean);
  prior_.mean.add(values_, x, *work.q.mean);
  simd::column_dots(*work.a, *work.a, *work.q.variance);
  *work.q.variance = (1 + narrowing_slack) * *work.prior_variance - *work.q.variance;
  multiply(-1, to_variance_[0], work.packed, into(work.v[0].shape(prior_.m, x.cols())));
}

void SparseLayer::backward(const ConstView& x, const Marginals& slopes, Workspace& work,
                           LayerSums& sums, Vector& gradient, View dx) const {
  blas::gemm(1, skips_a_ ? *work.k : *work.a, Op::plain, *slopes.mean, Op::plain, 1, view(sums.p));
  for (Index q = 0; q < std::ssize(sums.gram); ++q) {
    add_weighted_gram(*work.a, columns(*slopes.variance, q, 1), view(sums.gram[q]),
                      request_.precision);
  }
  if (!request_.gradient) return;
  if (request_.unexplained) {
    add_weighted_gram(*work.a, *slopes.unexplained, view(sums.gram_c), request_.precision);
  }
  const KernelGradient out{gradient, prior_.z(gradient), dx};
  prior_.mean.backward(values_, x, *slopes.mean, out);
  kernel_gradient(x, slopes, work, out);
}

void SparseLayer::kernel_gradient(const ConstView& x, const Marginals& slopes, Workspace& work,
                                  KernelGradient out) const {
  // ∂K takes the place of V, which is already in the cache, where it can.
  View dk = request_.unexplained ? work.dk.shape(prior_.m, x.cols()) : *work.v[0];
  View by_prior_variance = work.by_prior_variance.shape(x.cols());
  by_prior_variance = (*slopes.variance).rowwise().sum();
  if (skips_a_) by_prior_variance *= 1 + narrowing_slack;
  if (request_.unexplained) {
    multiply(1, unwhiten_, work.packed, into(dk));
    dk = dk * (-2 * (*slopes.unexplained).col(0)).asDiagonal();
    by_prior_variance += *slopes.unexplained;
  }
  for (Index q = 0; q < prior_.latents; ++q) {
    simd::outer_plus_scaled(columns(ConstView(alpha_), q, 1), columns(*slopes.mean, q, 1),
                            *work.v[q], columns(*slopes.variance, q, 1),
                            q > 0 || request_.unexplained, dk);
  }
  timed(work.kernel_seconds, [&] {
    const KernelInputs in{values_, prior_.z(values_), x};
    prior_.kernel->cross_backward(in, *work.k, dk, work.kernel, out);
    prior_.kernel->diagonal_backward(in, by_prior_variance, work.kernel, out);
  });
}

// With P the lower triangle of −½ B, its diagonal halved, ∂Kmm is Y + Yᵀ for Y = L⁻ᵀ(P L⁻¹). Every
// one of these products has at least one triangle.
void SparseLayer::finish(LayerSums& sums, Vector& gradient) {
  const Precision precision = request_.precision;
  if (skips_a_) blas::trmv(l_inverse_, Op::plain, view(sums.p));
  blas::gemm(-0.5, mu_, Op::plain, sums.p, Op::transposed, 0, view(square_));
  for (Index q = 0; q < prior_.latents; ++q) {
    blas::mirror_lower(view(sums.gram[q]));
    operand_.set_right(full(sums.gram[q]), precision);
    multiply(-1, s_minus_i_[q], operand_, onto(square_, Shape::lower));
  }
  if (request_.unexplained) square_ += sums.gram_c;
  square_.diagonal() /= 2;
  product(1, lower(square_), lower(l_inverse_), into(square_, Shape::lower), precision);
  operand_.set_right(lower(square_), precision);
  multiply(1, unwhiten_, operand_, into(square_));
  blas::add_transpose(view(square_));
  covariance_.backward(values_, view(square_), gradient);
}

double SparseLayer::flops_per_row() const {
  if (skips_a_) return static_cast<double>(2 * prior_.m * prior_.m);
  const int per_latent =
      (request_.variances ? 1 : 0) + (request_.gradient ? 1 : 0) + (request_.grams ? 1 : 0);
  const int shared = request_.gradient && request_.unexplained ? 3 : 1;
  return static_cast<double>((shared + per_latent * prior_.latents) * prior_.m * prior_.m);
}

}  // namespace shardgp
