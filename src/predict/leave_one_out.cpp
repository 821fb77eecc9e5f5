#include "predict/leave_one_out.hpp"

#include <algorithm>

#include "linalg/blas.hpp"
#include "linalg/factorisations.hpp"
#include "model/tiles.hpp"
#include "predict/frozen_layer.hpp"
#include "predict/mixture.hpp"

namespace shardgp {
namespace {

using blas::Op;

class LeaveOneOut : public MarginalPredictor {
 public:
  explicit LeaveOneOut(const FittedGp& fitted)
      : gp_(*fitted.gp), values_(gp_.parameters().constrain(fitted.state.theta)) {}

  [[nodiscard]] const Specification& spec() const final { return gp_.spec(); }
  [[nodiscard]] Support support() const final {
    return is_normal() ? Support::real : Support::positive;
  }
  [[nodiscard]] bool is_normal() const final { return !spec().target.log; }

  [[nodiscard]] Predictions predict(const Chunk& rows, TargetColumns columns, bool intervals,
                                    int threads) const final {
    Predictions out{Matrix(rows.count(), Index{Predictions::column_count}), Vector(rows.count())};
    visit_tiles(rows, columns, threads, [&](RowRange tile, const PredictiveMixture& mixture) {
      mixture.describe(intervals, out.numbers.middleRows(tile.first, tile.count));
      mixture.log_density({&out.log_density[tile.first], tile.count, 1});
    });
    return out;
  }

  [[nodiscard]] Matrix distribution(const Chunk& rows, TargetColumns columns, const Matrix& points,
                                    int threads) const final {
    Matrix out(points.rows(), points.cols());
    visit_tiles(rows, columns, threads, [&](RowRange tile, const PredictiveMixture& mixture) {
      out.middleRows(tile.first, tile.count) =
          mixture.cdfs(points.middleRows(tile.first, tile.count));
    });
    return out;
  }

 protected:
  // Sets the mean and the variance of each row's latent value, given all other rows. On entry the
  // variances are those of the prior.
  virtual void cavities(const Tile& tile, Marginals& q) const = 0;

  [[nodiscard]] const Gp& gp() const { return gp_; }
  [[nodiscard]] const Vector& values() const { return values_; }

 private:
  void visit_tiles(const Chunk& rows, TargetColumns columns, int threads,
                   const std::function<void(RowRange, const PredictiveMixture&)>& visit) const {
    const Prior& prior = gp_.first();
    for_each_tile(spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
      Marginals q;
      q.clear(tile.count(), 1);
      KernelScratch scratch;
      prior.kernel->diagonal({values_, prior.z(values_), *tile.x}, *q.variance, scratch);
      const Vector least = least_variance_share(prior.m) * *q.variance;
      cavities(tile, q);
      *q.variance = (*q.variance).cwiseMax(least);
      visit({first, tile.count()}, PredictiveMixture(gp_, values_, tile, {&q, 1}));
    });
  }

  const Gp& gp_;
  Vector values_;
};

// With C the covariance of the observations and α = C⁻¹(y − mean), row i given the others has the
// mean yᵢ − αᵢ/(C⁻¹)ᵢᵢ and the variance 1/(C⁻¹)ᵢᵢ, which includes its noise.
class ExactLeaveOneOut final : public LeaveOneOut {
 public:
  ExactLeaveOneOut(const FittedGp& fitted, const Cores& cores) : LeaveOneOut(fitted) {
    const ModelState& state = fitted.state;
    double jitter = state.jitter;
    Matrix factor = inducing_factor(gp().first(), values(), state.nugget, jitter, cores);
    Vector alpha = state.q[0].mean;
    blas::trsm(blas::Side::left, factor, Op::transposed, alpha);
    invert_lower(factor, cores);
    const Index n = alpha.size();
    const Vector total = Vector::NullaryExpr(
        n, [&](Index i) { return 1 / factor.col(i).tail(n - i).squaredNorm(); });
    errors_ = alpha.cwiseProduct(total);
    variances_ = (total - state.nugget).array() - jitter;
  }

 private:
  void cavities(const Tile& tile, Marginals& q) const override {
    for (Index i = 0; i < tile.count(); ++i) {
      q.mean(i) = tile.y(i) - errors_[tile.number[i]];
      q.variance(i) = variances_[tile.number[i]];
    }
  }

  Vector errors_;
  Vector variances_;
};

// A row of weight w adds w aaᵀ/ν to the precision of q, where ν is as in `Gaussian`. Its leverage
// is h = w s/ν. Taking the row out again divides both its residual and s by 1 − h, and leaves d
// alone.
class SparseLeaveOneOut final : public LeaveOneOut {
 public:
  SparseLeaveOneOut(const FittedGp& fitted, const Cores& cores)
      : LeaveOneOut(fitted), q_(fitted.state.q[0]) {
    double jitter = fitted.state.jitter;
    factor_ = inducing_factor(gp().first(), values(), {}, jitter, cores);
  }

 private:
  void cavities(const Tile& tile, Marginals& q) const override {
    const Prior& prior = gp().first();
    Matrix a(prior.m, tile.count());
    KernelScratch scratch;
    prior.kernel->cross({values(), prior.z(values()), *tile.x}, view(a), scratch);
    blas::trsm(blas::Side::left, factor_, Op::plain, a);
    Matrix spread(prior.m, tile.count());
    blas::gemm(1, *q_.factor, Op::plain, a, Op::plain, 0, view(spread));
    *q.mean = *tile.offset;
    blas::gemm(1, a, Op::transposed, q_.mean, Op::plain, 1, *q.mean);
    prior.mean.add(values(), *tile.x, *q.mean);
    for (Index i = 0; i < tile.count(); ++i) {
      const double d = std::max(0.0, q.variance(i) - a.col(i).squaredNorm());
      const double s = spread.col(i).squaredNorm();
      const double leverage =
          tile.weight(i) * s / gp().gaussian()->site_noise(values(), tile, i, d);
      const double rest = std::max(1 - leverage, least_variance_share(prior.m));
      q.mean(i) = tile.y(i) - (tile.y(i) - q.mean(i)) / rest;
      q.variance(i) = s / rest + d;
    }
  }

  const WhitenedGaussian& q_;
  Matrix factor_;
};

}  // namespace

std::unique_ptr<MarginalPredictor> leave_one_out(const FittedGp& fitted, const Cores& cores) {
  if (fitted.state.q[0].factor->size() == 0)
    return std::make_unique<ExactLeaveOneOut>(fitted, cores);
  return std::make_unique<SparseLeaveOneOut>(fitted, cores);
}

}  // namespace shardgp
