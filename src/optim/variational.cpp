#include "optim/variational.hpp"

#include "linalg/factorisations.hpp"
#include "linalg/products.hpp"
#include "model/conjugate.hpp"

namespace shardgp {
namespace {

// Returns Λ = T⁻¹T⁻ᵀ, packed. `work` is overwritten.
Matrix precision_of(const Matrix& factor, Matrix& work, const Cores& cores) {
  Matrix inverse = factor;
  invert_lower(inverse, cores);
  Packed spare;
  product(lower(inverse), lower(inverse).transposed(), work, Shape::lower, cores, spare);
  return Triangle::of(work).values;
}

}  // namespace

bool NaturalStep::shorten_until(const std::function<bool(double)>& is_positive_at) {
  constexpr int most_halvings = 60;
  for (int halvings = 0; halvings < most_halvings; ++halvings, gamma /= 2) {
    // Λ may be nearly singular at the first γ that works, so that is halved once more.
    if (is_positive_at(gamma) && (halvings == 0 || is_positive_at(gamma /= 2))) return true;
  }
  return false;
}

void NaturalGradient::ascend(WhitenedGaussian& q, const ConstView& p, const Triangle& gram,
                             NaturalStep step, const Cores& cores, Spare spare) {
  const Index m = q.mean.size();
  Matrix& factor = spare.factor.overwrite(m, m);
  const SharedMatrix before =
      precision->size() > 0 ? precision : precision_of(*q.factor, factor, cores);
  Matrix& after = spare.precision.overwrite(gram.values.size(), 1);
  const auto is_positive_at = [&](double gamma) {
    cores.for_each_column(m, [&](Index j) {
      const Index start = Triangle::start(m, j);
      auto column = after.col(0).segment(start, m - j);
      column = (1 - gamma) * before->col(0).segment(start, m - j) - 2 * gamma * gram.column(j);
      column[0] += gamma;
      factor.col(j).tail(m - j) = column;
    });
    return invert_precision(factor, cores);
  };
  if (!step.shorten_until(is_positive_at)) {
    q.mean.setConstant(NAN);  // the next evaluation fails, and the step is undone
    return;
  }
  Vector move = step.gamma * (p - q.mean);
  times_covariance(factor, move);
  q.mean += step.within_reach(move);
  q.factor = std::move(spare.factor);
  precision = std::move(spare.precision);
}

void factor_gradient(const Matrix& factor, const Triangle& gram, const Cores& cores, Matrix& out) {
  const Index m = gram.order;
  out.resize(m, m);
  gram.unpack(0, view(out));
  Packed spare;
  product(lower(factor), full(out), out, Shape::lower, cores, spare);
  cores.for_each_column(m, [&](Index j) {
    out.col(j).head(j).setZero();
    out.col(j).tail(m - j) = 2 * out.col(j).tail(m - j) - factor.col(j).tail(m - j);
    out(j, j) += 1 / factor(j, j);
  });
}

void ascend_by_adam(Adam& adam, WhitenedGaussian& q, const ConstView& p, const Triangle& gram,
                    double rate, const Cores& cores) {
  const Index m = q.mean.size();
  Matrix gradient;
  factor_gradient(*q.factor, gram, cores, gradient);
  gradient.diagonal().array() *= q.factor->diagonal().array();
  gradient.conservativeResize(m, m + 1);
  gradient.col(m) = p - q.mean;
  Matrix move = Matrix::Zero(m, m + 1);
  adam.ascend(elements(move), elements(gradient), rate);
  q.mean += move.col(m);
  Matrix& factor = q.factor.edit();
  factor.diagonal().array() *= move.diagonal().array().exp();
  move.diagonal().setZero();
  factor += move.leftCols(m);
}

void ascend_mean_by_adam(Adam& adam, Vector& mean, const ConstView& p, double rate) {
  const Vector gradient = p - mean;
  adam.ascend(elements(mean), elements(gradient), rate);
}

// The natural step gives Λ′ = T⁻¹(I − γB) T⁻ᵀ, with B = I + T (2G − I) Tᵀ. So T′ is about (I + γP)
// T, where P is the lower triangle of B with its diagonal halved.
Matrix factor_after_bounded_step(const Matrix& factor, const Triangle& gram, double gamma,
                                 double share, const Cores& cores) {
  const Index m = gram.order;
  Matrix work(m, m);
  Packed spare;
  gram.unpack(0, view(work));
  work *= 2;
  work.diagonal().array() -= 1;
  product(lower(factor), full(work), work, Shape::full, cores, spare);
  product(full(work), lower(factor).transposed(), work, Shape::lower, cores, spare);
  work.triangularView<Eigen::StrictlyUpper>().setZero();
  work.diagonal().array() += 1;
  const double size =
      std::sqrt((2 * work.squaredNorm() - work.diagonal().squaredNorm()) / static_cast<double>(m));
  work *= std::min(gamma, share / size);
  work.diagonal() = (work.diagonal() / 2).array().exp();
  product(lower(work), lower(factor), work, Shape::lower, cores, spare);
  work.triangularView<Eigen::StrictlyUpper>().setZero();
  return work;
}

}  // namespace shardgp
