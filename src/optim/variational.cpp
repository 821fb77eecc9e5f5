#include "optim/variational.hpp"

#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "model/conjugate.hpp"

namespace shardgp {

void NaturalGradient::ascend(WhitenedGaussian& q, const ConstView& p, const Matrix& gram,
                             double gamma, double reach) {
  const Index m = q.mean.size();
  if (precision.size() == 0) {  // Λ = T⁻¹T⁻ᵀ
    precision = q.factor;
    invert_lower(precision);
    product(1, lower(precision), lower(precision).transposed(), into(precision));
  }
  const auto blend = [&](Matrix& out) {
    for (Index j = 0; j < m; ++j) {
      out.col(j).tail(m - j) =
          (1 - gamma) * precision.col(j).tail(m - j) - 2 * gamma * gram.col(j).tail(m - j);
      out(j, j) += gamma;
    }
  };
  constexpr int most_halvings = 60;
  for (int halvings = 0; halvings < most_halvings; ++halvings, gamma /= 2) {
    blend(q.factor);
    if (!set_precision(q.factor, q.factor)) continue;
    if (halvings > 0) {  // Λ may be nearly singular at this γ, so halve it once more.
      gamma /= 2;
      blend(q.factor);
      if (!set_precision(q.factor, q.factor)) continue;
    }
    blend(precision);
    move = gamma * (p - q.mean);
    times_covariance(q.factor, move);
    q.mean += std::min(1.0, reach / move.norm()) * move;
    return;
  }
  q.mean.setConstant(NAN);  // the next evaluation fails, and the step is undone
}

void factor_gradient(const Matrix& factor, const Matrix& gram, View out) {
  out = gram;
  blas::mirror_lower(out);
  product(2, lower(factor), full(out), into(out, Shape::lower));
  out -= factor;
  out.diagonal() += factor.diagonal().cwiseInverse();
  out.triangularView<Eigen::StrictlyUpper>().setZero();
}

void ascend_by_adam(Adam& adam, WhitenedGaussian& q, const ConstView& p, const Matrix& gram,
                    double rate) {
  const Index m = q.mean.size();
  thread_local std::array<Buffer, 2> buffers;
  View gradient = buffers[0].shape(m, m + 1);
  View move = buffers[1].zeros(m, m + 1);
  factor_gradient(q.factor, gram, columns(gradient, 0, m));
  gradient.col(m) = p - q.mean;
  gradient.diagonal().array() *= q.factor.diagonal().array();
  adam.ascend(elements(move), elements(gradient), rate);
  q.mean += move.col(m);
  q.factor.diagonal().array() *= move.diagonal().array().exp();
  move.diagonal().setZero();
  q.factor += move.leftCols(m);
}

}  // namespace shardgp
