#include <cmath>

#include "likelihoods/special.hpp"
#include "linalg/blas.hpp"
#include "linalg/factorisations.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"
#include "model/covariance.hpp"
#include "objectives/objective.hpp"

namespace shardgp {
namespace {

using blas::Op;

// The exact log marginal likelihood, log N(r; 0, C), with r = y − mean and
// C = L Lᵀ = k(X, X) + diag σ². With α = C⁻¹r, the gradient with respect to C is (ααᵀ − C⁻¹)/2. The
// posterior is the sparse one with Z = X, μ = L⁻¹r and S = 0.
//
// A row with weight w stands for w copies of itself. Their joint density is that of one row with
// the noise variance σ²/w, times (2πσ²)^((1 − w)/2) / √w.
class Exact final : public Objective {
 public:
  Exact(const Gp& gp, TargetColumns columns, const Context& context, const Chunk& all)
      : gp_(gp), team_(context.team), cores_(context), covariance_(gp.first(), cores_) {
    encode_tile(gp.spec(), columns, all, 0, all.count(), all_);
  }

  void evaluate(ModelState& at, Rows& /*rows*/, EvaluationRequest request,
                ObjectiveValue& out) override {
    const simd::FlushSubnormals flush;
    const Vector values = gp_.parameters().constrain(at.theta);
    out.value = log_density(values, at);
    team_.share({&out.value, 1});
    if (!std::isfinite(out.value) || request.derivatives != Derivatives::all) return;

    Vector alpha = at.q[0].mean;
    blas::trsm(blas::Side::left, matrix_, Op::transposed, alpha);
    invert_lower(matrix_, cores_);
    const Index n = alpha.size();
    Vector diagonal(n);  // of the gradient with respect to C
    cores_.for_each_column(n, [&](Index j) {
      diagonal[j] = (alpha[j] * alpha[j] - matrix_.col(j).tail(n - j).squaredNorm()) / 2;
    });

    out.gradient.setZero(values.size());
    const Eigen::ArrayXd w = *all_.weight;
    const double by_noise =
        (diagonal.array() / w).sum() + ((1 - w) / (2 * w * at.nugget.array())).sum();
    gp_.gaussian()->learned().of(out.gradient).setConstant(by_noise);
    gp_.first().mean.backward(values, *all_.x, alpha, {out.gradient, no_gradient(), no_gradient()});
    // Each element below the diagonal stands for its mirror image too.
    packed_.set_left(lower(matrix_).transposed(), Precision::float64, cores_.threads(n));
    const auto by_covariance = [&](RowRange part, View y) {
      product(-1, packed_, lower(matrix_).columns(part), into(y, Shape::lower, part.first));
      for (Index j = part.first; j < part.end(); ++j) {
        y.col(j - part.first).tail(n - j) += alpha[j] * alpha.tail(n - j);
        y(j, j - part.first) = diagonal[j];
      }
    };
    covariance_.backward(values, {by_covariance, true}, out.gradient);
    gp_.parameters().pull_back(at.theta, out.gradient);
    team_.share(elements(out.gradient));
  }

  void release_memory() override {
    matrix_ = Matrix();
    packed_ = {};
  }

 private:
  double log_density(const Vector& values, ModelState& at) {
    const Index n = all_.count();
    at.nugget.resize(n);
    double for_copies = 0;
    for (Index i = 0; i < n; ++i) {
      const double noise = gp_.gaussian()->noise(values, all_, i);
      const double w = all_.weight(i);
      at.nugget[i] = noise / w;
      for_copies += ((1 - w) * (special::log_two_pi + std::log(noise)) - std::log(w)) / 2;
    }
    if (!covariance_.factorise(values, at.nugget, at.jitter, matrix_)) return NAN;
    Vector& mu = at.q[0].mean;
    mu = *all_.offset;
    gp_.first().mean.add(values, *all_.x, view(mu));
    mu = *all_.y - mu;
    blas::trsm(blas::Side::left, matrix_, Op::plain, mu);
    return -(mu.squaredNorm() + static_cast<double>(n) * special::log_two_pi) / 2 -
           matrix_.diagonal().array().log().sum() + for_copies;
  }

  const Gp& gp_;
  Team& team_;
  Cores cores_;
  InducingCovariance covariance_;
  Tile all_;
  Matrix matrix_;  // L, and later L⁻¹
  Packed packed_;  // L⁻ᵀ
};

}  // namespace

std::unique_ptr<Objective> make_exact(const Gp& gp, TargetColumns columns, const Context& context,
                                      const Chunk& all) {
  return std::make_unique<Exact>(gp, columns, context, all);
}

}  // namespace shardgp
