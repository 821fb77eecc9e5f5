#include "objectives/conditioning.hpp"

#include "likelihoods/special.hpp"
#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"
#include "model/conjugate.hpp"
#include "model/covariance.hpp"

namespace shardgp {
namespace {

[[noreturn]] void refuse_new_rows() {
  fail(Fault::data,
       "the new rows cannot be added, since the result is not finite; look for extreme values in "
       "them");
}

// Returns the Cholesky factor of an exact GP's covariance, and may raise the jitter.
Matrix factor_with_noise(const Gp& gp, ModelState& state, const Context& context) {
  const Vector values = gp.parameters().constrain(state.theta);
  Matrix l;
  const bool is_factorised = InducingCovariance(gp.first(), Cores(context))
                                 .factorise(values, state.nugget, state.jitter, l);
  if (context.team.any(!is_factorised)) refuse_new_rows();
  return l;
}

}  // namespace

double condition_q(Objective& elbo, Rows& rows, ModelState& state, const Context& context) {
  const simd::FlushSubnormals flush;
  const Cores cores(context);
  ObjectiveValue found;
  elbo.evaluate(state, rows, {.derivatives = Derivatives::of_q}, found);
  elbo.release_memory();
  if (!std::isfinite(found.value)) refuse_new_rows();

  WhitenedGaussian& q = state.q[0];
  const Index m = q.mean.size();
  Matrix work(m, m);
  Packed spare;
  found.gram[0].unpack(0, view(work));
  product(lower(*q.factor), full(work), work, Shape::full, cores, spare);
  product(full(work), lower(*q.factor).transposed(), work, Shape::lower, cores, spare);
  // These are the rows' terms at μ, without the variance that comes from q.
  const double row_terms = found.value + q.divergence() - work.trace();
  work.triangularView<Eigen::StrictlyUpper>().setZero();
  work *= -2;
  work.diagonal().array() += 1;
  if (context.team.any(!invert_precision(work, cores))) refuse_new_rows();
  const double log_narrowing = work.diagonal().array().log().sum();
  product(lower(work), lower(*q.factor), work, Shape::lower, cores, spare);
  work.triangularView<Eigen::StrictlyUpper>().setZero();

  Vector move = found.p;
  times_covariance(work, move);
  q.mean += move;
  q.factor = std::move(work);
  return row_terms + move.dot(found.p.col(0)) / 2 + log_narrowing;
}

// The earlier rows' residuals are Lμ. A row's weight counts as in the exact objective.
double condition_exact(const FittedGp& earlier, const Gp& gp, const Tile& added, ModelState& state,
                       const Context& context) {
  const simd::FlushSubnormals flush;
  const Vector values = gp.parameters().constrain(state.theta);
  const Index old = state.nugget.size();
  const Index count = added.count();
  Vector& mu = state.q[0].mean;
  const auto log_density_with = [&](const Matrix& l) {
    return -mu.squaredNorm() / 2 - l.diagonal().array().log().sum();
  };

  ModelState before = earlier.state;
  Matrix l = factor_with_noise(*earlier.gp, before, context);
  double gain = -log_density_with(l);
  blas::trmv(l, blas::Op::plain, view(mu));
  l = Matrix();

  Vector mean = *added.offset;
  gp.first().mean.add(values, *added.x, view(mean));
  mu.conservativeResize(old + count);
  mu.tail(count) = *added.y - mean;
  state.nugget.conservativeResize(old + count);
  for (Index i = 0; i < count; ++i) {
    const double noise = gp.gaussian()->noise(values, added, i);
    const double w = added.weight(i);
    state.nugget[old + i] = noise / w;
    gain += ((1 - w) * std::log(noise) - w * special::log_two_pi - std::log(w)) / 2;
  }
  l = factor_with_noise(gp, state, context);
  blas::trsm(blas::Side::left, l, blas::Op::plain, mu);
  gain += log_density_with(l);
  if (context.team.any(!std::isfinite(gain))) refuse_new_rows();
  return gain;
}

WhitenedGaussian with_prior_for_more(const WhitenedGaussian& q, Index latents, Index m) {
  const Index old = q.mean.size() / latents;
  std::vector<Index> places;
  for (Index j = 0; j < q.mean.size(); ++j) places.push_back(j / old * m + j % old);
  WhitenedGaussian more = WhitenedGaussian::prior(latents * m);
  more.mean(places) = q.mean;
  more.factor.edit()(places, places) = *q.factor;
  return more;
}

}  // namespace shardgp
