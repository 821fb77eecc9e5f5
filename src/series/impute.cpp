#include "series/impute.hpp"

#include <cmath>

#include "linalg/blas.hpp"
#include "linalg/simd.hpp"
#include "optim/adam.hpp"

namespace shardgp::series {
namespace {

constexpr Index refit_steps = 60;
constexpr double refit_rate = 0.3;
constexpr double frequency_pace = 0.3;
// The weight of ‖θ − θ₀‖². Without this penalty, the many parameters would overfit the few samples.
constexpr double pull = 1.5;
// In a long gap, the variance returns to the global model's over this distance from the edges, in
// units of `context_` samples.
constexpr double local_reach = 4;

}  // namespace

Imputer::Imputer(const SavedSeries& model, Index channel, Recording& recording, const Gaps& missing,
                 bool refit)
    : channel_(channel),
      level_(model.channels[channel].level),
      theta_(model.channels[channel].theta),
      context_(model.layout.pair()),
      recording_(recording),
      refits_(refit),
      mixture_(model.layout) {
  for (const RowRange& run : missing.runs()) {
    if (patches_.empty() || run.end() - patches_.back().first > context_) patches_.push_back(run);
    patches_.back().count = run.end() - patches_.back().first;
  }
}

Vector Imputer::read(RowRange range) const {
  return level_.standardise(recording_.read(range).col(channel_));
}

Estimates Imputer::complete(RowRange range, Vector samples) {
  const simd::FlushSubnormals flush;
  Estimates result{std::move(samples), Vector::Zero(range.count)};
  for (const RowRange& patch : touching(patches_, range)) {
    const RowRange wanted = overlap(patch, range);
    const Estimates filled = fill(patch, wanted);
    for (Index i = 0, at = wanted.first - range.first; i < wanted.count; ++i, ++at) {
      if (!std::isnan(result.mean[at])) continue;
      result.mean[at] = level_.centre + level_.scale * filled.mean[i];
      result.variance[at] = level_.scale * level_.scale * filled.variance[i];
    }
  }
  return result;
}

// Returns the root mean square of the samples beside a patch, divided by the model's prior standard
// deviation.
double Imputer::loudness(const std::array<Vector, 2>& sides) {
  constexpr double quietest = 1e-6;
  const double variance = mixture_.covariance(mixture_.parameters().constrain(theta_), 0, 1)[0];
  double power = 0;
  Index count = 0;
  for (const Vector& side : sides) {
    power += zero_filled(side).squaredNorm();
    count += count_present(side);
  }
  return count == 0 ? 1
                    : std::max(quietest, std::sqrt(power / static_cast<double>(count) / variance));
}

Vector Imputer::refit(const std::array<Vector, 2>& sides) {
  Vector theta = theta_;
  Vector best = theta_;
  double highest = -INFINITY;
  Adam adam;
  for (Index step = 0; step < refit_steps; ++step) {
    Process process(mixture_.covariance(mixture_.parameters().constrain(theta), 0, context_));
    double value = -pull * (theta - theta_).squaredNorm();
    for (const Vector& side : sides) value += process.log_density(side, 1);
    if (!std::isfinite(value)) break;
    if (value > highest) std::tie(highest, best) = std::pair(value, theta);

    const Vector gradient =
        mixture_.pull_back(theta, process.gradient()) - 2 * pull * (theta - theta_);
    const double left = 1 - static_cast<double>(step) / refit_steps;
    Vector move = Vector::Zero(theta.size());
    adam.ascend(elements(move), elements(gradient), refit_rate * std::min(1.0, 2 * left));
    mixture_.frequency().of(move) *= frequency_pace;
    theta += move;
  }
  return best;
}

// Returns the posterior of the samples in `wanted`, a part of `patch`, in standardised units.
Estimates Imputer::fill(RowRange patch, RowRange wanted) {
  std::array sides = {read({patch.first - context_, context_}), read({patch.end(), context_})};
  const double size = refits_ ? loudness(sides) : 1;
  for (Vector& side : sides) side /= size;
  const Vector values = mixture_.parameters().constrain(refits_ ? refit(sides) : theta_);

  Estimates filled;
  if (patch.count > context_) {
    filled = fill_from_afar(values, patch, wanted,
                            (Vector(2 * context_) << sides[0], sides[1]).finished());
  } else {
    const RowRange window =
        overlap({patch.first - context_, patch.count + 2 * context_}, {0, recording_.length()});
    const Estimates all =
        Process(mixture_.covariance(values, 0, window.count)).posterior(read(window) / size, 0);
    filled = {all.mean.segment(wanted.first - window.first, wanted.count),
              all.variance.segment(wanted.first - window.first, wanted.count)};
  }
  filled.mean *= size;
  filled.variance *= size * size;

  // Quiet samples beside a long gap say little about its middle, so the variance there is raised
  // towards the global model's.
  const auto prior = [&](const Vector& at) { return mixture_.covariance(at, 0, 1)[0]; };
  const double shortfall =
      prior(mixture_.parameters().constrain(theta_)) - size * size * prior(values);
  for (Index i = 0; patch.count > context_ && shortfall > 0 && i < wanted.count; ++i) {
    const Index sample = wanted.first + i;
    const double depth = static_cast<double>(std::min(sample - patch.first, patch.end() - sample));
    filled.variance[i] -= shortfall * std::expm1(-std::pow(depth / (local_reach * context_), 2));
  }
  return filled;
}

// Fills a long gap by factorising the covariance of the samples on its two sides, since the gap
// itself may have many more samples than they do.
Estimates Imputer::fill_from_afar(const Vector& values, RowRange patch, RowRange wanted,
                                  const Vector& sides) {
  std::vector<Index> present;
  for (Index i = 0; i < sides.size(); ++i) {
    if (!std::isnan(sides[i])) present.push_back(i);
  }
  // Returns the covariance between the observed samples and the `count` samples from `first` on.
  const auto cross = [&](Index first, Index count) {
    Matrix k(2 * context_, count);
    for (const Index side : {0, 1}) {
      const Index start = side == 0 ? patch.first - context_ : patch.end();
      const Vector lags =
          mixture_.covariance(values, start - (first + count - 1), context_ + count - 1);
      for (Index j = 0; j < count; ++j)
        k.col(j).segment(side * context_, context_) = lags.segment(count - 1 - j, context_);
    }
    return Matrix(k(present, Eigen::indexing::all));
  };
  Matrix both(present.size(), 2 * context_);
  both << cross(patch.first - context_, context_), cross(patch.end(), context_);
  Matrix factor = both(Eigen::indexing::all, present);
  if (!blas::cholesky(view(factor))) factor.setConstant(NAN);
  Matrix whitened = sides(present);
  blas::trsm(blas::Side::left, factor, blas::Op::plain, whitened);

  const double prior = mixture_.covariance(values, 0, 1)[0];
  Estimates filled{Vector::Zero(wanted.count), Vector::Constant(wanted.count, prior)};
  for (Index done = 0; done < wanted.count; done += context_) {
    const Index count = std::min(context_, wanted.count - done);
    Matrix k = cross(wanted.first + done, count);
    if (k.isZero(1e-16 * prior)) continue;
    blas::trsm(blas::Side::left, factor, blas::Op::plain, k);
    filled.mean.segment(done, count) = k.transpose() * whitened.col(0);
    filled.variance.segment(done, count) -= k.colwise().squaredNorm().transpose();
  }
  filled.variance = filled.variance.cwiseMax(0);
  return filled;
}

}  // namespace shardgp::series
