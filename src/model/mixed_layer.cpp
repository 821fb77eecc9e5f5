#include "model/mixed_layer.hpp"

#include "linalg/blas.hpp"
#include "linalg/factorisations.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"

namespace shardgp {

using blas::Op;

MixedLayer::MixedLayer(const Mixing& mixing, const Cores& cores)
    : mixing_(mixing), cores_(cores), factors_(mixing.latents.size()) {
  for (const Prior& prior : mixing.latents) covariances_.emplace_back(prior, cores);
}

bool MixedLayer::set_prior(const Vector& values, double& jitter) {
  values_ = &values;
  for (Index k = 0; k < count(); ++k) {
    const double before = jitter;
    Factors& own = factors_[k];
    if (!covariances_[k].factorise(values, {}, jitter, own.l_inverse)) return false;
    if (k > 0 && jitter != before) return set_prior(values, jitter);  // all must use the same
    invert_lower(own.l_inverse, cores_);
    own.packed_l_inverse.set_left(lower(own.l_inverse), Precision::float64);
    own.l_inverse_transposed.set_left(lower(own.l_inverse).transposed(), Precision::float64);
  }
  return true;
}

void MixedLayer::set_posterior(const WhitenedGaussian& q, bool covariances, bool gradient) {
  mu_ = q.mean.reshaped(m(), count());
  const int threads = cores_.threads(height(0));
  for (Index k = 0; covariances && k < count(); ++k) {
    const Operand t = lower(q.factor->block(k * m(), k * m(), height(k), m()));
    factors_[k].t.set_left(t, Precision::float64, threads);
    if (gradient) factors_[k].t_transposed.set_left(t.transposed(), Precision::float64, threads);
  }
}

void MixedLayer::forward(const ConstView& x, Workspace& work) const {
  const Index t = x.cols();
  work.latents.resize(count());
  work.mean.resize(t, count());
  for (Index k = 0; k < count(); ++k) {
    const Prior& prior = mixing_.latents[k];
    Workspace::Latent& own = work.latents[k];
    const KernelInputs in{*values_, prior.z(*values_), x};
    prior.kernel->cross(in, own.k.shape(m(), t), own.kernel);
    prior.kernel->diagonal(in, own.prior_variance.shape(t), own.kernel);
    View a = own.a.shape(m(), t);
    product(1, factors_[k].packed_l_inverse, full(*own.k), into(a));
    blas::gemm(1, a, Op::transposed, columns(ConstView(mu_), k, 1), Op::plain, 0,
               columns(view(work.mean), k, 1));
  }
}

void MixedLayer::add_covariances(Workspace& work) const {
  const Index t = work.mean.rows();
  work.covariance.resize(t, count() * count());
  for (Index k = 0; k < count(); ++k) {
    Workspace::Latent& own = work.latents[k];
    const Index rows = height(k);
    product(1, factors_[k].t, full(*own.a), into(own.t_a.shape(rows, t)));
    for (Index l = 0; l <= k; ++l) {
      Buffer& other = work.latents[l].t_a;
      for (Index i = 0; i < t; ++i) {
        work.covariance(i, k + l * count()) = work.covariance(i, l + k * count()) =
            simd::dot({&own.t_a(0, i), rows, 1}, {&other((k - l) * m(), i), rows, 1});
      }
    }
    Vector explained(t);
    simd::column_dots(*own.a, *own.a, view(explained));
    const auto prior = (*own.prior_variance).col(0);
    work.covariance.col(k + k * count()) +=
        (prior - explained).cwiseMax(least_variance_share(m()) * prior);
  }
}

void MixedLayer::backward(const ConstView& x, const Slopes& slopes, Workspace& work,
                          KernelGradient out, View b) const {
  const Index t = x.cols();
  for (Index k = 0; k < count(); ++k) {
    Workspace::Latent& own = work.latents[k];
    View by_t_a = work.by_t_a.zeros(height(k), t);
    for (Index l = 0; l < count(); ++l) {
      const Index shared = height(std::max(k, l));
      by_t_a.bottomRows(shared) += (*work.latents[l].t_a).bottomRows(shared) *
                                   slopes.covariance.col(k + l * count()).asDiagonal();
    }
    const ConstView by_variance = columns(ConstView(slopes.covariance), k + k * count(), 1);
    View by_a = work.by_a.shape(m(), t);
    by_a = mu_.col(k).lazyProduct(slopes.mean.col(k).transpose()) -
           2 * *own.a * by_variance.col(0).asDiagonal();
    product(2, factors_[k].t_transposed, full(by_t_a), onto(by_a));
    if (b.size() > 0) {
      product(1, full(by_a), full(*own.a).transposed(),
              onto(columns(b, k * m(), m()), Shape::lower));
    }

    product(1, factors_[k].l_inverse_transposed, full(by_a), into(by_a));
    const Prior& prior = mixing_.latents[k];
    const KernelInputs in{*values_, prior.z(*values_), x};
    prior.kernel->cross_backward(in, *own.k, by_a, own.kernel, out);
    prior.kernel->diagonal_backward(in, by_variance, own.kernel, out);
  }
}

// ∂Kmm = −L⁻ᵀ Φ L⁻¹, where Φ is the lower triangle of ∂A Aᵀ with its diagonal halved.
void MixedLayer::finish(View b, Vector& gradient) {
  for (Index k = 0; k < count(); ++k) {
    View y = columns(b, k * m(), m());
    y.diagonal() /= 2;
    Packed phi;
    phi.set_left(lower(y), Precision::float64);
    const Factors& own = factors_[k];
    const auto part_of_y = [&](RowRange part, View out) {
      product(1, phi, lower(own.l_inverse).columns(part), into(out, Shape::lower, part.first));
      product(-1, own.l_inverse_transposed, lower(out, part.first), into(out));
    };
    covariances_[k].backward(*values_, {part_of_y}, gradient);
  }
}

}  // namespace shardgp
