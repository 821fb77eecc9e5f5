#include "model/local_gp.hpp"

#include <algorithm>
#include <cmath>

namespace shardgp {

LocalGp::LocalGp(const Gp& gp, const Vector& values, double jitter, Index width)
    : gp_(gp),
      prior_(gp.first()),
      values_(values),
      jitter_(jitter),
      learned_noise_(gp.gaussian()->learned().of(values).sum()),
      width_(width),
      d_(prior_.d) {}

// The last row is repeated as padding, so that the kernel works on whole SIMD vectors.
KernelInputs LocalGp::evaluate_strip(Index first) {
  const Index count = (*x_).cols();
  const Index height = Elimination::padded(count) - first;
  View z = z_.shape(height, d_);
  z.topRows(count - first) = (*x_).rightCols(count - first).transpose();
  z.bottomRows(height - count + first).rowwise() = (*x_).col(count - 1).transpose();
  const KernelInputs in{values_, z, columns(*x_, first, std::min(strip, count - first))};
  prior_.kernel->cross(in, k_.shape(height, in.x.cols()), scratch_);
  return in;
}

void LocalGp::build(Index observed) {
  const Index count = (*rows_).cols();
  x_.shape(d_, count) = (*rows_).topRows(d_);
  matrix_.resize(count + 1);
  for (Index first = 0; first < count; first += strip) {
    evaluate_strip(first);
    matrix_.with_padding().block(first, first, (*k_).rows(), (*k_).cols()) = *k_;
  }
  prior_.kernel->diagonal({values_, prior_.z(values_), *x_}, diagonal_.shape(count),
                          diagonal_scratch_);
  prior_.mean.add(values_, *x_, means_.zeros(count));
  for (Index i = 0; i < count; ++i) {
    matrix_(i, i) = diagonal_(i) + (i < observed ? noise(i) / weight(i) + jitter_ : 0);
    matrix_(count, i) = i < observed ? rows_(d_ + 1, i) - means_(i) : 0;
  }
  matrix_(count, count) = 0;
  least_variance_ = least_variance_share(count) * (*diagonal_).maxCoeff();
}

void LocalGp::condition(const ConstView& neighbours, const double* row, bool is_observed) {
  const Index count = neighbours.cols();
  View all = rows(count + 1);
  all.leftCols(count) = neighbours.topRows(width_);
  all.col(count) = ConstView(row, width_, 1);
  build(count + (is_observed ? 1 : 0));
  matrix_.eliminate(count, least_variance_);
}

// With C = L Lᵀ, U = L⁻ᵀ and α = C⁻¹r, row i has the error αᵢ/pᵢ and the variance 1/pᵢ, where pᵢ is
// the squared norm of row i of U.
NearbyErrors LocalGp::nearby_errors(const ConstView& neighbours) {
  constexpr Index count = NearbyErrors::rows;
  rows(count) = neighbours.topLeftCorner(width_, count);
  build(count);
  matrix_.eliminate(count, least_variance_);
  const View factor = matrix_.with_padding();
  View u = inverse_.zeros(count, count);
  for (Index j = 0; j < count; ++j) {
    u(j, j) = 1;
    for (Index k = 0; k < j; ++k) u.col(j).head(k + 1) -= factor(j, k) * u.col(k).head(k + 1);
    u.col(j).head(j + 1) *= factor(j, j);
  }
  const Eigen::ArrayXd alpha = u * factor.row(count).head(count).transpose();
  const Eigen::ArrayXd precision = u.rowwise().squaredNorm();
  NearbyErrors errors{Vector(count)};
  double logs = 0;
  for (Index i = 0; i < count; ++i) {
    // A row that was lost to rounding has no precision. Its error counts as usual.
    const bool is_lost = !(precision[i] > 0);
    const double variance = unweighted(i, is_lost ? 0 : 1 / precision[i]);
    errors.squares[i] = is_lost ? 1 : std::pow(alpha[i] / precision[i], 2) / variance;
    logs += std::log(variance);
  }
  errors.typical_variance = std::exp(logs / static_cast<double>(count));
  return errors;
}

void LocalGp::backward(const Vector& u, const Vector& v, const Vector& g, Vector& gradient) {
  const Index count = u.size();
  for (Index first = 0; first < count; first += strip) {
    // If there is only one strip, it is still there from `build`.
    const KernelInputs in = count > strip ? evaluate_strip(first) : KernelInputs{values_, *z_, *x_};
    View dk = dk_.zeros((*k_).rows(), (*k_).cols());
    const Index rest = count - first;
    for (Index j = 0; j < dk.cols(); ++j) {
      dk.col(j).head(rest) = u.tail(rest) * v[first + j] + v.tail(rest) * u[first + j];
      dk(j, j) = 0;
    }
    dk.bottomRows(dk.rows() - dk.cols()) *= 2;  // these stand for the upper triangle too
    prior_.kernel->cross_backward(in, *k_, dk, scratch_,
                                  {gradient, dz_.zeros(dk.rows(), d_), no_gradient()});
  }
  View by_diagonal = dk_.shape(count);
  by_diagonal = 2 * u.cwiseProduct(v);
  const KernelGradient out{gradient, prior_.z(gradient), no_gradient()};
  prior_.kernel->diagonal_backward({values_, prior_.z(values_), *x_}, by_diagonal,
                                   diagonal_scratch_, out);
  double by_noise = 0;
  for (Index i = 0; i < count; ++i) by_noise += by_diagonal(i) / weight(i);
  gp_.gaussian()->learned().of(gradient).array() += by_noise;
  prior_.mean.backward(values_, *x_, g, out);
}

// With k the covariances between the neighbours and the row, the mean is m + αᵀk and the variance
// is k(x, x) − bᵀk, where α and b solve the neighbours' system for the residuals and for k.
void LocalGp::input_gradients(View of_mean, View of_variance) {
  const Index count = (*x_).cols() - 1;
  Vector alpha;
  Vector b;
  matrix_.solve_for_row(count + 1, count, alpha);
  matrix_.solve_for_row(count, count, b);
  const Vector one = Vector::Ones(1);
  Vector unused = Vector::Zero(values_.size());
  z_.shape(count, d_) = (*x_).leftCols(count).transpose();
  const KernelInputs in{values_, *z_, columns(*x_, count, 1)};
  const KernelGradient to_mean{unused, dz_.zeros(count, d_), of_mean.setZero()};
  const KernelGradient to_variance{unused, *dz_, of_variance.setZero()};
  prior_.kernel->cross(in, k_.shape(count), scratch_);
  prior_.kernel->cross_backward(in, *k_, alpha, scratch_, to_mean);
  prior_.kernel->cross(in, *k_, scratch_);
  prior_.kernel->cross_backward(in, *k_, Vector(-2 * b), scratch_, to_variance);
  prior_.mean.backward(values_, in.x, one, to_mean);
  prior_.kernel->diagonal(in, diagonal_.shape(1), diagonal_scratch_);
  prior_.kernel->diagonal_backward(in, one, diagonal_scratch_, to_variance);
}

}  // namespace shardgp
