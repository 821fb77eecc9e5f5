#include <cassert>
#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"
#include "model/conjugate.hpp"
#include "objectives/layer_pass.hpp"

namespace shardgp {
namespace {

using blas::Op;

// The steps that both gradient passes share: computing ∂K from V, and ∂Kmm from the sums over rows.
class PassWithGradient : public LayerPass {
 public:
  using LayerPass::LayerPass;

 protected:
  void prepare_gradient(std::span<const WhitenedGaussian> q, const PassRequest& request) {
    assert(request.variances);
    accept(q, request);
    alpha_.resizeLike(mu_);
    blas::gemm(1, layer_.l_inverse(), Op::transposed, mu_, Op::plain, 0, view(alpha_));
    l_inverse_transposed_.set_left(lower(layer_.l_inverse()).transposed(), request.precision);
    s_minus_i_.resize(q.size());
  }

  // Packs S − `identity`·I of latent function k.
  void pack_s_minus_i(Index k, const WhitenedGaussian& q, double identity) {
    transposed_square(q.factor, scratch_, request_.precision);
    scratch_.diagonal().array() -= identity;
    s_minus_i_[k].set_left(full(scratch_), request_.precision);
  }

  // Sets `dk` to L⁻ᵀμ gᵀ + 2 V diag(h), or adds that to `dk` if `adds` is set. `dk` may share its
  // memory with the first latent function's V.
  void gradient_by_k(const Marginals& slopes, const LayerWorkspace& work, bool adds,
                     View dk) const {
    for (Index k = 0; k < prior_.latents; ++k) {
      simd::outer_plus_scaled(columns(ConstView(alpha_), k, 1), columns(*slopes.mean, k, 1),
                              *work.v[k], columns(*slopes.variance, k, 1), k > 0 || adds, dk);
    }
  }

  // Backpropagates g, `dk` and `work.by_prior_variance` through the mean function and the kernel.
  void through_prior(const ConstView& x, const Marginals& slopes, const ConstView& dk,
                     LayerWorkspace& work, KernelGradient out) const {
    prior_.mean.backward(layer_.values(), x, *slopes.mean, out);
    work.time_kernel([&] {
      const KernelInputs in{layer_.values(), prior_.z(layer_.values()), x};
      prior_.kernel->cross_backward(in, *work.k, dk, work.kernel, out);
      prior_.kernel->diagonal_backward(in, *work.by_prior_variance, work.kernel, out);
    });
  }

  // Let P be the lower triangle of −½ B, with its diagonal halved. Then ∂Kmm = Y + Yᵀ, where
  // Y = L⁻ᵀ(P L⁻¹). Every one of these products has at least one triangular operand.
  void through_kmm(LayerSums& sums, Vector& gradient) {
    assert(std::ssize(sums.gram) == prior_.latents);
    const Precision precision = request_.precision;
    blas::gemm(-0.5, mu_, Op::plain, sums.p, Op::transposed, 0, view(scratch_));
    for (Index k = 0; k < prior_.latents; ++k) {
      blas::mirror_lower(view(sums.gram[k]));
      operand_.set_right(full(sums.gram[k]), precision);
      multiply(-1, s_minus_i_[k], operand_, onto(scratch_, Shape::lower));
    }
    if (request_.unexplained) scratch_ += sums.gram_c;
    scratch_.diagonal() /= 2;
    product(1, lower(scratch_), lower(layer_.l_inverse()), into(scratch_, Shape::lower), precision);
    operand_.set_right(lower(scratch_), precision);
    multiply(1, l_inverse_transposed_, operand_, into(scratch_));
    blas::add_transpose(view(scratch_));
    layer_.backward(view(scratch_), gradient);
  }

  Matrix alpha_;  // L⁻ᵀμ
  Packed l_inverse_transposed_;
  std::vector<Packed> s_minus_i_;
  Matrix scratch_;  // m × m; its contents are not kept from one call to the next
  Packed operand_;  // also scratch space
};

// The general gradient pass. It computes V = L⁻ᵀ(S − I) A, and v = k(x, x) + kᵀV.
class GradientPass final : public PassWithGradient {
 public:
  using PassWithGradient::PassWithGradient;

  bool prepare(std::span<const WhitenedGaussian> q, const PassRequest& request) override {
    prepare_gradient(q, request);
    layer_.pack(request.precision);
    a_to_v_.resize(q.size());
    for (Index k = 0; k < prior_.latents; ++k) {
      pack_s_minus_i(k, q[k], 1);
      multiply(1, l_inverse_transposed_, s_minus_i_[k], into(scratch_));
      a_to_v_[k].set_left(full(scratch_), request.precision);
    }
    return true;
  }

  void forward(const ConstView& x, LayerWorkspace& work) const override {
    evaluate_kernel(x, work);
    whiten(x, work);
    work.operand.set_right(full(*work.a), request_.precision);
    work.v.resize(prior_.latents);
    work.q.variance.shape(x.cols(), prior_.latents);
    for (Index k = 0; k < prior_.latents; ++k) {
      View v = work.v[k].shape(prior_.m, x.cols());
      View variance = columns(*work.q.variance, k, 1);
      multiply(1, a_to_v_[k], work.operand, into(v));
      simd::column_dots(*work.k, v, variance);
      variance += *work.prior_variance;
    }
  }

  void backward(const ConstView& x, const Marginals& slopes, LayerWorkspace& work, LayerSums& sums,
                KernelGradient out) const override {
    sum_rows(slopes, work, sums);
    work.by_prior_variance.shape(x.cols()) = (*slopes.variance).rowwise().sum();
    // Where it can, ∂K overwrites V, which is already in the cache.
    View dk = request_.unexplained ? work.dk.shape(prior_.m, x.cols()) : *work.v[0];
    if (request_.unexplained) {
      add_weighted_gram(*work.a, *slopes.unexplained, view(sums.gram_c), request_.precision);
      multiply(1, l_inverse_transposed_, work.operand, into(dk));
      dk = dk * (-2 * (*slopes.unexplained).col(0)).asDiagonal();
      *work.by_prior_variance += *slopes.unexplained;
    }
    gradient_by_k(slopes, work, request_.unexplained, dk);
    through_prior(x, slopes, dk, work, out);
  }

  void finish(LayerSums& sums, Vector& gradient) override { through_kmm(sums, gradient); }

  [[nodiscard]] Index products_per_row() const override {
    return (request_.unexplained ? 3 : 1) + (request_.grams ? 3 : 2) * prior_.latents;
  }

 private:
  std::vector<Packed> a_to_v_;  // L⁻ᵀ(S − I)
};

// A cheaper gradient pass for a q that is narrower than the prior, so that I − S = RᵀR for a
// triangular R. With W = R L⁻¹, which is triangular too, V = −Wᵀ(W K) and v = k(x, x) − |W k|², so
// A is never formed.
class NarrowedGradientPass final : public PassWithGradient {
 public:
  using PassWithGradient::PassWithGradient;

  bool prepare(std::span<const WhitenedGaussian> q, const PassRequest& request) override {
    assert(q.size() == 1 && !request.grams && !request.unexplained);
    if (!narrowing(q[0].factor, scratch_)) return false;
    prepare_gradient(q, request);
    product(1, lower(scratch_), lower(layer_.l_inverse()), into(scratch_, Shape::lower));
    w_.set_left(lower(scratch_), request.precision);
    w_transposed_.set_left(lower(scratch_).transposed(), request.precision);
    pack_s_minus_i(0, q[0], identity);
    return true;
  }

  void clear(LayerSums& sums) const override {
    LayerPass::clear(sums);
    sums.k_g.swap(sums.p);
  }

  void forward(const ConstView& x, LayerWorkspace& work) const override {
    evaluate_kernel(x, work);
    View w_k = work.w_k.shape(prior_.m, x.cols());
    multiply(1, w_, work.operand, into(w_k));
    work.operand.set_right(full(w_k), request_.precision);

    work.q.clear(x.cols(), 1);
    blas::gemm(1, *work.k, Op::transposed, alpha_, Op::plain, 0, *work.q.mean);
    prior_.mean.add(layer_.values(), x, *work.q.mean);
    simd::column_dots(w_k, w_k, *work.q.variance);
    *work.q.variance = identity * *work.prior_variance - *work.q.variance;
    work.v.resize(1);
    multiply(-1, w_transposed_, work.operand, into(work.v[0].shape(prior_.m, x.cols())));
  }

  void backward(const ConstView& x, const Marginals& slopes, LayerWorkspace& work, LayerSums& sums,
                KernelGradient out) const override {
    blas::gemm(1, *work.k, Op::plain, *slopes.mean, Op::plain, 1, view(sums.k_g));
    work.by_prior_variance.shape(x.cols()) = identity * *slopes.variance;
    gradient_by_k(slopes, work, false, *work.v[0]);
    through_prior(x, slopes, *work.v[0], work, out);
  }

  void finish(LayerSums& sums, Vector& gradient) override {
    sums.p = sums.k_g;
    blas::trmv(layer_.l_inverse(), Op::plain, view(sums.p));
    through_kmm(sums, gradient);
  }

  [[nodiscard]] Index products_per_row() const override { return 2; }

 private:
  static constexpr double identity = 1 + narrowing_slack;

  Packed w_, w_transposed_;
};

}  // namespace

std::unique_ptr<LayerPass> make_gradient_pass(LayerPrior& prior) {
  return std::make_unique<GradientPass>(prior);
}

std::unique_ptr<LayerPass> make_narrowed_gradient_pass(LayerPrior& prior) {
  return std::make_unique<NarrowedGradientPass>(prior);
}

}  // namespace shardgp
