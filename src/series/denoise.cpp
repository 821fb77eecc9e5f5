#include "series/denoise.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/blas.hpp"
#include "linalg/simd.hpp"
#include "optim/adam.hpp"

namespace shardgp::series {
namespace {

using blas::Op;

constexpr Index frame_steps = 20;
constexpr double frame_learning_rate = 0.3;
constexpr double frame_pull = 0.3;     // the weight of ‖log v − log v₀‖²
constexpr double least_signal = 0.03;  // v₀ has at least this share of the noise's power
// The least noise variance, as a share of the signal's. With less, the covariance cannot be
// factorised.
constexpr double least_noise_share = 1e-9;

}  // namespace

Denoiser::Denoiser(const SavedSeries& model, Index channel, Index length, double noise, bool refit)
    : level_(model.channels[channel].level),
      length_(length),
      block_(model.layout.block),
      frame_(std::min(model.layout.pair(), length)),
      noise_(std::max(least_noise_share, noise / level_.scale / level_.scale)),
      refits_(refit),
      taper_(hann(frame_) / hann(frame_).matrix().norm()),
      lags_(frame_, model.layout.components),
      spectra_(block_ + 1, model.layout.components) {
  SpectralMixture mixture(model.layout);
  Vector values = mixture.parameters().constrain(model.channels[channel].theta);
  variances_ = mixture.variance().of(values);
  values[mixture.noise()] = 0;
  const Vector fading = hann_correlation(frame_);
  for (Index q = 0; q < lags_.cols(); ++q) {
    mixture.variance().of(values) = Vector::Unit(lags_.cols(), q);
    lags_.col(q) = mixture.covariance(values, 0, frame_);
    spectra_.col(q) = even_transform(lags_.col(q).cwiseProduct(fading), 2 * block_).max(0);
  }
  global_.emplace(covariance(variances_));
}

RowRange Denoiser::support(RowRange range) const {
  return overlap({range.first - 3 * block_, range.count + 6 * block_}, {0, length_});
}

Vector Denoiser::covariance(const Vector& variances) const {
  Vector result(frame_);
  blas::gemm(1, lags_, Op::plain, variances, Op::plain, 0, view(result));
  result[0] += std::max(noise_, least_noise_share * result[0]);
  return result;
}

// Returns the components' variances for one frame. Adam maximises the penalised Whittle likelihood
// −Σ (log S + I/S), where the sum is over the bins, I is the periodogram and S is its expectation.
Vector Denoiser::refit(const Vector& frame) const {
  const Eigen::ArrayXd found = transform(taper_ * frame.array(), 2 * block_).abs2();
  const double power = (taper_ * frame.array()).square().sum();
  const double weight = static_cast<double>(frame_) / static_cast<double>(2 * block_);
  const Eigen::ArrayXd start =
      variances_.array() * std::max(power - noise_, least_signal * noise_) / variances_.sum();
  Eigen::ArrayXd change = Eigen::ArrayXd::Zero(start.size());
  Vector variances = start;
  Vector expected(found.size());
  Vector gradient(start.size());
  Adam adam;
  for (Index step = 0; step < frame_steps; ++step) {
    blas::gemm(1, spectra_, Op::plain, variances, Op::plain, 0, view(expected));
    expected.array() += noise_;
    const Vector slopes = (found - expected.array()) / expected.array().square();
    blas::gemm(weight, spectra_, Op::transposed, slopes, Op::plain, 0, view(gradient));
    gradient = gradient.array() * variances.array() - 2 * frame_pull * change;
    const double left = 1 - static_cast<double>(step) / frame_steps;
    adam.ascend(elements(change), elements(gradient),
                frame_learning_rate * std::min(1.0, 2 * left));
    variances = start * change.exp();
  }
  return variances;
}

Estimates Denoiser::posterior(const Vector& frame) {
  const Index present = count_present(frame);
  if (!refits_ || present == 0) return global_->posterior(frame, noise_);
  const Vector whole = present == frame_ ? frame : global_->posterior(frame, 0).mean;
  return Process(covariance(refit(whole))).posterior(frame, noise_);
}

Estimates Denoiser::signal(RowRange range, const Vector& samples) {
  const simd::FlushSubnormals flush;
  const Vector y = level_.standardise(samples);
  const Eigen::ArrayXd window = hann(2 * block_);
  Estimates mixed{Vector::Zero(range.count), Vector::Zero(range.count)};
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(range.count);
  for (Index first = (range.first / block_ - 1) * block_; first < range.end(); first += block_) {
    // At the ends of the series, a frame is shifted inwards, but its window is not.
    const Index from = std::clamp<Index>(first, 0, length_ - frame_);
    const Estimates own = posterior(y.segment(from - support(range).first, frame_));
    const RowRange part = overlap({first, 2 * block_}, range);
    for (Index sample = part.first; sample < part.end(); ++sample) {
      const Index i = sample - range.first;
      const double weight = window[sample - first];
      const double distance = own.mean[sample - from] - mixed.mean[i];
      mixed.variance[i] +=
          weight * (own.variance[sample - from] + weights[i] * distance * distance);
      weights[i] += weight;
      mixed.mean[i] += weight / weights[i] * distance;
    }
  }
  return {level_.restore(mixed.mean), level_.scale * level_.scale * mixed.variance};
}

}  // namespace shardgp::series
