#include "series/spectral_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/catalogue.hpp"
#include "kernels/composite.hpp"

namespace shardgp::series {
namespace {

constexpr double least_noise = 1e-7;  // This keeps the covariance of a pure tone invertible.
// These two are in cycles per block. With blocks of 16 ms they are 100 Hz and 700 Hz.
constexpr double frequency_step = 1.6;
constexpr double mel_corner = 11.2;

// Returns the variance below the frequency `bins`, where bin k reaches from k − ½ to k + ½.
double power_below(const Eigen::ArrayXd& power, double bins) {
  const Index whole = std::min(Index{std::lround(bins)}, power.size() - 1);
  const double part = whole == 0 ? 2 * bins : bins + 0.5 - static_cast<double>(whole);
  return power.head(whole).sum() + part * power[whole];
}

}  // namespace

Index Layout::block_for(double rate) {
  return 64 * static_cast<Index>(std::clamp(std::round(0.016 * rate / 64), 4.0, most_block / 64.0));
}

SpectralMixture::SpectralMixture(const Layout& layout) : layout_(layout) {
  const Vector ones = Vector::Ones(layout.components);
  variance_ = parameters_.add_positive("kernel.variance", ones, ones);
  lengthscale_ = parameters_.add_positive("kernel.lengthscale", ones, ones);
  frequency_ = parameters_.add_free("kernel.frequency", ones, ones,
                                    frequency_step / static_cast<double>(layout.block) * ones);
  noise_ = parameters_.add_positive("likelihood.variance", 1, 1, least_noise);

  std::vector<KernelPtr> components;
  for (Index q = 0; q < layout.components; ++q) {
    const auto own = [q](Slice all) { return Slice{all.offset + q, 1}; };
    std::vector<KernelPtr> factors;
    factors.push_back(matern32_with(own(variance_), own(lengthscale_)));
    factors.push_back(cosine_with({}, own(frequency_)));
    components.push_back(product_of(std::move(factors)));
  }
  kernel_ = sum_of(std::move(components));
}

Vector SpectralMixture::start(const Eigen::ArrayXd& power, double noise_variance) const {
  const auto bins = static_cast<double>(layout_.pair());  // bins in one cycle per sample
  const double corner = mel_corner / static_cast<double>(layout_.block);
  const auto edge = [&](Index q) {
    const double share = static_cast<double>(q) / static_cast<double>(layout_.components);
    return corner * std::expm1(share * std::log1p(0.5 / corner));
  };
  Vector values(parameters_.size());
  for (Index q = 0; q < layout_.components; ++q) {
    const double low = edge(q);
    const double high = edge(q + 1);
    const double all = power_below(power, high * bins) - power_below(power, low * bins);
    const double white = 2 * (high - low) * noise_variance;
    variance_.of(values)[q] = std::max({all - white, all / 20, least_noise / 100});
    lengthscale_.of(values)[q] = std::numbers::sqrt3 / (std::numbers::pi * (high - low));
    frequency_.of(values)[q] = (low + high) / 2;
  }
  values[noise()] = std::max(noise_variance, 2 * least_noise);
  return parameters_.unconstrain(values);
}

Vector SpectralMixture::covariance(const Vector& values, Index first, Index count) {
  values_ = values;
  lags_.resize(count);
  std::iota(lags_.begin(), lags_.end(), static_cast<double>(first));
  signal_.resize(count);
  kernel_->cross(inputs(), view(signal_), scratch_);
  Vector result = signal_;
  if (first <= 0 && -first < count) result[-first] += values[noise()];
  return result;
}

Vector SpectralMixture::pull_back(const Vector& theta, const Vector& by_covariance) {
  Vector gradient = Vector::Zero(theta.size());
  Vector by_lags = Vector::Zero(lags_.size());
  kernel_->cross_backward(inputs(), signal_, by_covariance, scratch_,
                          {gradient, view(by_lags), no_gradient()});
  gradient[noise()] = by_covariance[0];
  parameters_.pull_back(theta, gradient);
  return gradient;
}

}  // namespace shardgp::series
