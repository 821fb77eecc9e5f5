#include "optim/variational.hpp"

#include "inference/conjugate.hpp"
#include "linalg/blas.hpp"
#include "linalg/products.hpp"

namespace shardgp {

void NaturalGradient::ascend(Whitened& q, const ConstView& p, const Matrix& gram, double gamma,
                             double reach) {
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
    if (halvings > 0) {  // γ was at the edge, where Λ is nearly singular: step back from it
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

Matrix factor_gradient(const Matrix& factor, const Matrix& gram) {
  Matrix result = gram;
  blas::mirror_lower(view(result));
  product(1, lower(factor), full(result), into(result, Shape::lower));
  result = 2 * result - factor;
  result.diagonal() += factor.diagonal().cwiseInverse();
  return result.triangularView<Eigen::Lower>();
}

void ascend_by_adam(Adam& adam, Whitened& q, const ConstView& p, const Matrix& gram, double rate) {
  const Index m = q.mean.size();
  Matrix gradient(m, m + 1);
  gradient << factor_gradient(q.factor, gram), p - q.mean;
  gradient.diagonal().array() *= q.factor.diagonal().array();
  Matrix move = Matrix::Zero(m, m + 1);
  adam.ascend(elements(move), elements(gradient), rate);
  q.mean += move.col(m);
  q.factor.diagonal().array() *= move.diagonal().array().exp();
  move.diagonal().setZero();
  q.factor += move.leftCols(m);
}

}  // namespace shardgp
