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
    alpha_ = mu_;
    const auto pack_as = [&](Packed& out, const Operand& a) {
      out.set_left(a, request.precision, layer_.threads());
    };
    pack_as(l_inverse_transposed_, lower(layer_.l_inverse()).transposed());
    for (Index k = 0; k < prior_.latents; ++k)
      blas::trmv(layer_.l_inverse(), Op::transposed, columns(view(alpha_), k, 1));
    factors_.resize(prior_.covariances());
    for (Index k = 0; k < prior_.covariances(); ++k) {
      pack_as(factors_[k].plain, lower(*q[k].factor));
      pack_as(factors_[k].transposed, lower(*q[k].factor).transposed());
    }
    scratch_.resize(prior_.m, prior_.m);
  }

  // Writes or adds α S B to `out`, for latent function k. B is the columns `part` of a matrix, and
  // either that matrix or the result must be lower triangular.
  void times_s(Index k, double alpha, const Operand& b, RowRange part,
               const Destination& out) const {
    View t_b = columns_of_thread(0, part);
    product(1, factors_[k].plain, b, into(t_b, Shape::lower, part.first));
    product(alpha, factors_[k].transposed, lower(t_b, part.first), out);
  }

  // Returns one of this thread's two arrays for some columns of an m × m matrix.
  [[nodiscard]] View columns_of_thread(int which, RowRange part) const {
    thread_local std::array<Buffer, 2> buffers;
    return buffers[which].shape(prior_.m, part.count);
  }

  // Sets `dk` to L⁻ᵀμ gᵀ + 2 V diag(h), or adds that to `dk` if `adds` is set. `dk` may share its
  // memory with the first latent function's V.
  void gradient_by_k(const Marginals& slopes, const ConstView& h, const LayerWorkspace& work,
                     bool adds, View dk) const {
    const Index count = prior_.covariances();
    for (Index k = 0; k < count; ++k) {
      simd::outer_plus_scaled(columns(ConstView(alpha_), k, 1), columns(*slopes.mean, k, 1),
                              *work.v[k], columns(h, k, 1), k > 0 || adds, dk);
    }
    if (const Index rest = prior_.latents - count; rest > 0) {
      blas::gemm(1, columns(ConstView(alpha_), count, rest), Op::plain,
                 columns(*slopes.mean, count, rest), Op::transposed, 1, dk);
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

  // Sets some columns of `scratch_` to those of P, the lower triangle of −½ B with its diagonal
  // halved. I is scaled by `identity`.
  void fill_p(const LayerSums& sums, double identity, RowRange part) {
    const Index below = prior_.m - part.first;
    View out = columns(view(scratch_), part.first, part.count);
    const Matrix p = sums.p.middleRows(part.first, part.count);
    blas::gemm(-0.5, mu_, Op::plain, p, Op::transposed, 0, out);
    const View gram = columns_of_thread(1, part);
    for (Index k = 0; k < prior_.covariances(); ++k) {
      sums.gram[k].unpack(part.first, gram);
      times_s(k, -1, full(gram), part, onto(out, Shape::lower, part.first));
      out.bottomRows(below) += identity * gram.bottomRows(below);
    }
    for (Index j = part.first; j < part.end(); ++j) {
      if (request_.unexplained) scratch_.col(j).tail(prior_.m - j) += sums.gram_c.column(j);
      scratch_(j, j) /= 2;
    }
  }

  // ∂Kmm = Y + Yᵀ, where Y = L⁻ᵀ(P L⁻¹). Kmm is symmetric, so 2Y has the same effect. `spare` is
  // overwritten.
  void through_kmm(const LayerSums& sums, double identity, Packed& spare, Vector& gradient) {
    assert(std::ssize(sums.gram) == prior_.covariances());
    Division division(layer_.cores(), prior_.m);
    division.for_each_part(0, 2 * std::pow(prior_.m, 2) * static_cast<double>(prior_.covariances()),
                           [&](RowRange part, int /*thread*/) { fill_p(sums, identity, part); });
    division.share_columns(scratch_);
    spare.set_left(lower(scratch_), request_.precision, division.threads());
    const auto twice_y = [&](RowRange part, View out) {
      product(1, spare, lower(layer_.l_inverse()).columns(part),
              into(out, Shape::lower, part.first));
      product(2, l_inverse_transposed_, lower(out, part.first), into(out));
    };
    layer_.backward({twice_y}, gradient);
  }

  struct Factor {
    Packed plain;       // T
    Packed transposed;  // Tᵀ
  };

  Matrix alpha_;  // L⁻ᵀμ
  Packed l_inverse_transposed_;
  std::vector<Factor> factors_;
  Matrix scratch_;  // m × m; its contents are not kept from one call to the next
};

// The general gradient pass. It computes V = L⁻ᵀ(S − I) A, and v = k(x, x) + kᵀV.
class GradientPass final : public PassWithGradient {
 public:
  using PassWithGradient::PassWithGradient;

  bool prepare(std::span<const WhitenedGaussian> q, const PassRequest& request) override {
    prepare_gradient(q, request);
    layer_.pack(request.precision);
    a_to_v_.resize(prior_.covariances());
    Division division(layer_.cores(), prior_.m);
    const Matrix& l_inverse = layer_.l_inverse();
    for (Index k = 0; k < prior_.covariances(); ++k) {
      division.for_each_part(0, 2 * std::pow(prior_.m, 2), [&](RowRange part, int /*thread*/) {
        View out = columns(view(scratch_), part.first, part.count);
        out = -l_inverse.middleCols(part.first, part.count);
        times_s(k, 1, lower(l_inverse).columns(part), part, onto(out));
      });
      division.share_columns(scratch_);
      a_to_v_[k].set_left(full(scratch_).transposed(), request.precision, division.threads());
    }
    return true;
  }

  void forward(const ConstView& x, LayerWorkspace& work) const override {
    evaluate_kernel(x, work);
    whiten(x, work);
    work.operand.set_right(full(*work.a), request_.precision);
    work.v.resize(prior_.covariances());
    work.q.variance.shape(x.cols(), prior_.latents);
    for (Index k = 0; k < prior_.covariances(); ++k) {
      View v = work.v[k].shape(prior_.m, x.cols());
      View variance = columns(*work.q.variance, k, 1);
      multiply(1, a_to_v_[k], work.operand, into(v));
      simd::column_dots(*work.k, v, variance);
      variance += *work.prior_variance;
    }
    copy_shared_variance(work);
  }

  void backward(const ConstView& x, const Marginals& slopes, LayerWorkspace& work, LayerSums& sums,
                KernelGradient out) const override {
    sum_rows(slopes, work, sums);
    work.by_prior_variance.shape(x.cols()) = (*slopes.variance).rowwise().sum();
    // Where it can, ∂K overwrites V, which is already in the cache.
    View dk = request_.unexplained ? work.dk.shape(prior_.m, x.cols()) : *work.v[0];
    if (request_.unexplained) {
      add_weighted_gram(*work.a, *slopes.unexplained, sums.gram_c, request_.precision);
      multiply(1, l_inverse_transposed_, work.operand, into(dk));
      dk = dk * (-2 * (*slopes.unexplained).col(0)).asDiagonal();
      *work.by_prior_variance += *slopes.unexplained;
    }
    gradient_by_k(slopes, *work.h, work, request_.unexplained, dk);
    through_prior(x, slopes, dk, work, out);
  }

  void finish(LayerSums& sums, Vector& gradient) override {
    through_kmm(sums, 1, a_to_v_[0], gradient);
  }

  [[nodiscard]] Index products_per_row() const override {
    return (request_.unexplained ? 3 : 1) + (request_.grams ? 3 : 2) * prior_.covariances();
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
    if (!narrowing(*q[0].factor, scratch_, layer_.cores(), w_)) return false;
    prepare_gradient(q, request);
    product(lower(scratch_), lower(layer_.l_inverse()), scratch_, Shape::lower, layer_.cores(), w_);
    w_.set_left(lower(scratch_), request.precision, layer_.threads());
    w_transposed_.set_left(lower(scratch_).transposed(), request.precision, layer_.threads());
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
    gradient_by_k(slopes, *slopes.variance, work, false, *work.v[0]);
    through_prior(x, slopes, *work.v[0], work, out);
  }

  void finish(LayerSums& sums, Vector& gradient) override {
    sums.p = sums.k_g;
    blas::trmv(layer_.l_inverse(), Op::plain, view(sums.p));
    through_kmm(sums, identity, w_, gradient);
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
