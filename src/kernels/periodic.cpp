#include <cmath>

#include "kernels/catalogue.hpp"
#include "kernels/periodogram.hpp"
#include "kernels/waves.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// k = variance · exp(−2 Σₖ sin²(π fₖ (zₖ − xₖ)) / ℓₖ²).
//
// This equals the RBF kernel after each feature is mapped to the point (cos aₖ, sin aₖ)/ℓₖ on a
// circle, with aₖ = 2π fₖxₖ. A tile then needs only (m + t) d sines instead of m t d.
class Periodic final : public ConstantDiagonal {
 public:
  Periodic(const Expression& call, const KernelContext& context)
      : ConstantDiagonal(context.add_variance(call)) {
    const Vector ones = Vector::Ones(context.dims());
    const Vector start = call.has("lengthscale")
                             ? KernelContext::per_feature(call, "lengthscale", ones)
                             : std::sqrt(context.dims()) * ones;
    lengthscale_ = context.parameters->add_positive(context.prefix + ".lengthscale", start, ones);
    frequency_ = add_frequency(context, starting_frequencies(call, context));
  }

  [[nodiscard]] KernelDescription describe() const override {
    return {KernelDescription::Kind::periodic, variance_slice(), lengthscale_, frequency_};
  }

  void cross(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    View z = scratch.arrays[z_at].shape(k.rows(), 2 * frequency_.size);
    View x = scratch.arrays[x_at].shape(2 * frequency_.size, k.cols());
    embed(in.values, in.z, z);
    embed(in.values, in.x.transpose(), x.transpose());
    simd::squared_distances(z, x, k);
    simd::scaled_exp(k, -0.5, variance(in.values), k);
  }

  void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                      KernelScratch& scratch, KernelGradient out) const override {
    variance_backward(in, k, dk, out);
    const View z = *scratch.arrays[z_at];
    const View x = *scratch.arrays[x_at];
    const View minus_dz = scratch.arrays[dz_at].zeros(z.rows(), z.cols());
    const View dx = scratch.arrays[dx_at].shape(x.rows(), x.cols());
    const View moment = scratch.arrays[moment_at].zeros(x.rows());
    simd::distance_moments(z, x, k, dk, minus_dz, moment);
    simd::weighted_offsets(z, x, k, dk, dx);

    for (Index c = 0; c < frequency_.size; ++c) {
      const double frequency = frequency_.of(in.values)[c];
      const Index cos = 2 * c;
      const Index sin = cos + 1;
      lengthscale_.of(out.values)[c] += (moment(cos) + moment(sin)) / lengthscale_.of(in.values)[c];
      const auto by_z = two_pi * (z.col(sin).cwiseProduct(minus_dz.col(cos)) -
                                  z.col(cos).cwiseProduct(minus_dz.col(sin)));
      const auto by_x =
          two_pi * (x.row(cos).cwiseProduct(dx.row(sin)) - x.row(sin).cwiseProduct(dx.row(cos)));
      frequency_.of(out.values)[c] += by_z.dot(in.z.col(c)) + by_x.dot(in.x.row(c));
      out.z.col(c) += frequency * by_z;
      if (out.wants_x()) out.x.row(c) += frequency * by_x;
    }
  }

  RandomFeatures draw_features(const Vector& values, Index dims,
                               RandomSequence& sequence) const override {
    Waves waves(variance(values), 2 * dims, sequence);
    waves.spread(
        Vector::Ones(2 * dims), [&](double u) { return gaussian_radius(u, 2 * dims); }, sequence);
    return [this, &values, waves](const ConstView& x, std::span<const Index> numbers) {
      Matrix circles(2 * x.rows(), x.cols());
      embed(values, x.transpose(), circles.transpose());
      return waves(circles, numbers);
    };
  }

 private:
  enum Slot { z_at, x_at, dz_at, dx_at, moment_at };

  void embed(const Vector& values, const auto& points, auto&& circles) const {
    for (Index c = 0; c < frequency_.size; ++c) {
      const auto angle = points.col(c).array() * (two_pi * frequency_.of(values)[c]);
      circles.col(2 * c) = angle.cos() / lengthscale_.of(values)[c];
      circles.col(2 * c + 1) = angle.sin() / lengthscale_.of(values)[c];
    }
  }

  Slice lengthscale_;
  Slice frequency_;
};

}  // namespace

KernelPtr make_periodic(const Expression& call, const KernelContext& context) {
  return std::make_unique<Periodic>(call, context);
}

}  // namespace shardgp
