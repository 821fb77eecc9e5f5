#include "series/synthesize.hpp"

#include <algorithm>

#include "linalg/simd.hpp"
#include "series/gaps.hpp"

namespace shardgp::series {
namespace {

constexpr Index fewest_taps = Index{1} << 13;
constexpr Index most_taps = Index{1} << 19;
// Half the filter spans this many lengthscales, over which a covariance falls to 1e-11.
constexpr double span = 16;

}  // namespace

Synthesizer::Synthesizer(const SavedSeries& model, Index channel, std::uint64_t seed)
    : level_(model.channels[channel].level), random_(seed, Stream::synthesis, channel) {
  const simd::FlushSubnormals flush;
  SpectralMixture mixture(model.layout);
  Vector values = mixture.parameters().constrain(model.channels[channel].theta);
  auto lengthscales = mixture.lengthscale().of(values);
  lengthscales = lengthscales.cwiseMin(most_taps / (2 * span));
  taps_ =
      fourier_size(std::max(fewest_taps, static_cast<Index>(2 * span * lengthscales.maxCoeff())));

  Vector covariance(taps_ / 2);
  constexpr Index tile = fewest_taps / 2;
  for (Index first = 0; first < covariance.size(); first += tile)
    covariance.segment(first, tile) = mixture.covariance(values, first, tile);
  const Eigen::ArrayXd gain = even_transform(covariance, taps_).max(0).sqrt();
  Vector response = transform_back(gain.cast<Spectrum::Scalar>(), taps_);
  response.head(taps_ / 2).swap(response.tail(taps_ / 2));
  filter_ = transform(response, 2 * taps_);
}

// Filters one segment of noise by overlap-save: the first half of a circular convolution wraps
// around, and is dropped.
void Synthesizer::make_segment(Index number) {
  Vector noise(2 * taps_);
  for (Index i = 0; i < taps_; ++i) {
    const auto [even, odd] = random_.normals(number * taps_ / 2 + i);
    noise.segment<2>(2 * i) << even, odd;
  }
  segment_ = transform_back(filter_ * transform(noise, 2 * taps_), 2 * taps_).tail(taps_);
  held_ = number;
}

Vector Synthesizer::draw(RowRange range) {
  Vector samples(range.count);
  for (Index number = range.first / taps_; number * taps_ < range.end(); ++number) {
    if (number != held_) make_segment(number);
    const RowRange part = overlap({number * taps_, taps_}, range);
    samples.segment(part.first - range.first, part.count) =
        segment_.segment(part.first - number * taps_, part.count);
  }
  return level_.restore(samples);
}

}  // namespace shardgp::series
