#include "kernels/stationary.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/waves.hpp"
#include "linalg/simd.hpp"

namespace shardgp {

Slice Stationary::add_lengthscale(const Expression& call, const KernelContext& context) {
  const std::string name = context.prefix + ".lengthscale";
  // Two typical rows are √(2d) standard deviations apart, so the starting lengthscales grow as √d.
  const Vector start = context.reach * std::sqrt(context.dims()) * context.spread;
  if (!call.flag("ard").value_or(true)) {
    return context.parameters->add_positive(name,
                                            call.positive("lengthscale").value_or(start.mean()));
  }
  const bool given = call.has("lengthscale");
  return context.parameters->add_positive(
      name, given ? KernelContext::per_feature(call, "lengthscale", context.unit) : start,
      context.unit);
}

Stationary::Stationary(const Expression& call, const KernelContext& context)
    : ConstantDiagonal(context.add_variance(call)), lengthscale_(add_lengthscale(call, context)) {}

void Stationary::cross(const KernelInputs& in, View k, KernelScratch& scratch) const {
  auto& [inverse, z, x, slope, by_shape, dz, moment, dx] = scratch.arrays;
  const Index m = k.rows();
  const Index t = k.cols();
  const Index d = in.x.rows();
  inverse.shape(d);
  for (Index c = 0; c < d; ++c) {
    inverse(c) = 1 / in.values[lengthscale_.offset + c % lengthscale_.size];
  }
  z.shape(m, d) = in.z * (*inverse).col(0).asDiagonal();
  x.shape(d, t) = (*inverse).col(0).asDiagonal() * in.x;
  const View slopes = slope_per_value() != 0 ? k : slope.shape(m, t);
  by_shape.shape(shape_.size * m, t);
  const double shape = shape_.size > 0 ? in.values[shape_.offset] : 0;

  constexpr Index width = 8;
  for (Index first = 0; first < t; first += width) {
    const auto strip = [&](View a) { return columns(a, first, std::min(width, t - first)); };
    simd::squared_distances(*z, strip(*x), strip(slopes));
    profile({variance(in.values), shape, strip(slopes), strip(k), strip(*by_shape)});
  }
}

// With δₖ = (zₖ − xₖ)/ℓₖ: ∂r²/∂zₖ = 2δₖ/ℓₖ = −∂r²/∂xₖ and ∂r²/∂ℓₖ = −2δₖ²/ℓₖ.
void Stationary::cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                                KernelScratch& scratch, KernelGradient out) const {
  auto& [inverse, z, x, slope, by_shape, dz, moment, dx] = scratch.arrays;
  const Index d = in.x.rows();
  variance_backward(in, k, dk, out);
  if (shape_.size > 0) out.values[shape_.offset] += simd::dot(*by_shape, dk);

  const bool shared = slope_per_value() != 0;
  const ConstView slopes = shared ? k : ConstView(*slope);
  const double twice = shared ? 2 * slope_per_value() : 2;
  simd::distance_moments(*z, *x, dk, slopes, dz.zeros(k.rows(), d), moment.zeros(d));
  for (Index c = 0; c < d; ++c) {
    out.z.col(c) += twice * inverse(c) * (*dz).col(c);
    out.values[lengthscale_.offset + c % lengthscale_.size] -= twice * inverse(c) * moment(c);
  }
  if (!out.wants_x()) return;
  simd::weighted_offsets(*z, *x, dk, slopes, dx.shape(d, k.cols()));
  out.x -= (twice * (*inverse).col(0)).asDiagonal() * *dx;
}

RandomFeatures Stationary::draw_features(const Vector& values, Index dims,
                                         RandomSequence& sequence) const {
  Waves waves(variance(values), dims, sequence);
  const double shape = shape_.of(values).sum();
  waves.spread(
      lengthscale_.of(values).cwiseInverse().replicate(dims / lengthscale_.size, 1),
      [&](double tail) { return radius(tail, dims, shape, sequence); }, sequence);
  return waves;
}

}  // namespace shardgp
